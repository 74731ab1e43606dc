"""Graphs in and out: one file for each format."""
