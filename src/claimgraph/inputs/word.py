"""The text of a Word document."""

import logging
from pathlib import Path

from claimgraph.errors import ClaimgraphError, reading, require
from claimgraph.text import MAX_DOCUMENT_BYTES, check_file_size, check_unpacked_size

# A text box is stored twice, the second time as a fallback for old readers.
_PARAGRAPHS = ".//w:p[not(ancestor::*[local-name() = 'Fallback'])]"
# python-docx's own paragraph text lacks tracked insertions and the content of fields and controls.
_RUNS = ".//w:r[count(ancestor::w:p) = {depth}][not(ancestor::w:del or ancestor::w:moveFrom)]"
_NOT_READ = {"footnotes": ".//w:footnoteReference | .//w:endnoteReference", "embedded documents": ".//w:altChunk"}

logger = logging.getLogger(__name__)


def read_docx(path: Path) -> str:
    """One paragraph a line, with tracked changes accepted. Headers, footers, footnotes and comments are left out."""
    require("docx", path)
    import docx

    with reading(path, "a Word document"):
        check_file_size(path)
        check_unpacked_size(path, MAX_DOCUMENT_BYTES, "Remove its pictures, or save it as text.")
        body, lines = docx.Document(str(path)).element.body, []
        for paragraph in body.xpath(_PARAGRAPHS):
            runs = paragraph.xpath(_RUNS.format(depth=len(paragraph.xpath("ancestor-or-self::w:p"))))
            lines.append("".join(run.text for run in runs))
    text = "\n".join(lines)
    if not text.strip() and body.xpath(".//w:drawing | .//w:pict"):
        raise ClaimgraphError(f"{path} holds pictures and no text. Run text recognition (OCR) on them, or type it in.")
    for name, pattern in _NOT_READ.items():
        if body.xpath(pattern):
            logger.warning(f"{path} has {name}, which are not read.")
    return text
