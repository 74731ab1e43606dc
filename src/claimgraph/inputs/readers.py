"""Which reader serves which suffix. A new kind of file is one reader, and one entry in `DOCUMENTS` or `TABLES`."""

from collections.abc import Callable, Iterator

from claimgraph.inputs.delimited import read_delimited
from claimgraph.inputs.documents import read_docx, read_odt
from claimgraph.inputs.markup import read_html
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.pdf import read_pdf
from claimgraph.inputs.plain import read_markdown, read_plain
from claimgraph.inputs.rtf import read_rtf
from claimgraph.inputs.submission import Content
from claimgraph.inputs.table_files import read_json_table, read_parquet, read_workbook
from claimgraph.inputs.tables import Table
from claimgraph.text import File

# Each takes the file's bytes, its name for messages, and the encoding that the user named.
DOCUMENTS: dict[str, Callable[[bytes, str, str | None], Content]] = {
    ".txt": read_plain,
    **dict.fromkeys([".md", ".markdown"], read_markdown),
    ".docx": read_docx,
    ".odt": read_odt,
    ".rtf": read_rtf,
    ".pdf": read_pdf,
    **dict.fromkeys([".html", ".htm", ".xhtml"], read_html),
}
TABLES: dict[str, Callable[[File, ReadOptions], Iterator[Table]]] = {
    **dict.fromkeys([".csv", ".tsv"], read_delimited),
    ".xlsx": read_workbook,
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json_table),
    ".parquet": read_parquet,
}
# JSON is read if it is named. In a folder it is more often something else.
READABLE = [suffix for suffix in [*DOCUMENTS, *TABLES] if suffix != ".json"]
# These may well hold an essay, so in a folder they fail, where other files are only skipped.
SAVE_AS = dict.fromkeys([".doc", ".pages", ".gdoc"], ".docx")
SAVE_AS |= dict.fromkeys([".xls", ".ods", ".numbers", ".gsheet"], ".xlsx")
