"""Recipes, training runs and experiments."""
