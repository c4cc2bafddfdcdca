"""The kinds of file, in memory and on disk."""
