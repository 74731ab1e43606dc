"""Graphs in and out. Each format is one file that defines a `Format`, and one line here."""

from pkgutil import resolve_name

from claimgraph.formats.base import Format

_PLACES = [  # of two formats with one suffix, the first is its default
    "graph_json:JSON",
    "graph_json:JSON_LINES",
    "spreadsheets:CSV",
    "brat:BRAT",
    "conll:CONLL",
    "mrp:MRP",
    "label_studio:LABEL_STUDIO",
    "aif:AIF",
    "argdown:ARGDOWN",
    "dot:DOT",
]
FORMATS: list[Format] = [resolve_name(f"{__name__}.{place}") for place in _PLACES]
