"""Fit a model to the way in which one teacher marks, from a few corrected essays."""
