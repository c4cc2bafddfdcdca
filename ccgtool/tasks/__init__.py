"""What the commands do, as functions that never print."""
