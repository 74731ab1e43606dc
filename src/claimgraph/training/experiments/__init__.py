"""Folds x seeds x settings, with tables, tests and plots."""
