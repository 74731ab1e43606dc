"""Fit what a parser says of its own certainty, on essays that it did not train on."""
