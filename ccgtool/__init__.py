"""Componential counting grids: a topic model that is also a map."""

__version__ = "0.1.0"
