"""Load a model and run it."""
