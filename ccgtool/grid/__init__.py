"""The engine: inference and learning on a torus."""
