"""Hand essays back: a Word file for each student, with comments in the margin."""
