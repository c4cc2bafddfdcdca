"""From files that people have to word counts."""
