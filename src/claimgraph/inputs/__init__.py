"""Essays in: text, Word, PDF and tables."""
