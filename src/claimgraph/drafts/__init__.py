"""Compare two drafts of an essay, or of a class's essays."""
