"""A teacher's corrections: editing a graph so that it keeps one account, and the folder that they are saved in."""
