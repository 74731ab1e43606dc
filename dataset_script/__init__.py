"""Corpora and their views, as `datasets` data sets."""
