"""Graphs and scores as people read them."""
