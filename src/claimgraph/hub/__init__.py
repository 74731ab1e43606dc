"""Publish models, data sets and the metric."""
