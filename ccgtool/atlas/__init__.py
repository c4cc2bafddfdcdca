"""The map, as a page and as a still figure."""
