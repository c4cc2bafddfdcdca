"""From users' files to batches of documents: one module for each family of formats."""
