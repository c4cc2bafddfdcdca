"""The four kinds of file, in memory and on disk."""
