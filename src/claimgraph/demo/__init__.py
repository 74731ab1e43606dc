"""A web page for trying the parser, on this computer or as a Space."""
