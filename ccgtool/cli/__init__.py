"""The ccg command."""
