"""Comparing documents: their features, each one's nearest others, and the graph of those."""
