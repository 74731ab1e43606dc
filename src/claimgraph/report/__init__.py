"""What a person reads: facts, the summary, HTML pages and the terminal tree."""
