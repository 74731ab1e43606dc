"""Reading, parsing, resuming and writing, put together once for the command, the demo and Python."""
