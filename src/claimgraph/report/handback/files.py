"""A Word file for each essay, named after its student."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from unicodedata import normalize

from claimgraph.errors import first_line
from claimgraph.formats.base import File, Graphs
from claimgraph.ids import named, safe_name
from claimgraph.inputs.documents import MAX_DOCUMENT_BYTES, hiding_styles
from claimgraph.inputs.submission import Essay, first_few
from claimgraph.inputs.zips import Zip
from claimgraph.model_code.processing_document import Document
from claimgraph.report.handback.comments import comments_on
from claimgraph.report.handback.documents import clean_document, own_document
from claimgraph.report.handback.margin import add_comments
from claimgraph.report.handback.wording import Wording, read_wording
from claimgraph.report.students import name_with_id, student_name, with_students
from claimgraph.spool import spool


def returned_files(graphs: Graphs, wording: Wording | None = None) -> Iterator[File | str]:
    """The files, and warnings that name the students who get no file or no comment."""
    wording = wording or read_wording()
    uses, unread, silent = Counter[str](), [], []
    with spool() as essays:
        for essay in with_students(graphs):
            name = normalize("NFC", student_name(essay) or "essay").replace(",", "")  # as in "Family, Given"
            if essay.is_read:
                uses[safe_name(name).casefold()] += 1
                essays.append((name, essay))
            else:
                unread.append(name)
        # A number alone would not tell two students of one name apart.
        renamed = (
            replace(essay, id=name if uses[safe_name(name).casefold()] == 1 else _distinct(name, essay))
            for name, essay in essays
        )
        for stem, graph in named(renamed):
            document = Document.from_text(graph.text)
            comments, word = comments_on(graph, document, wording), None
            if original := Essay.of_graph(graph).original:
                try:
                    archive = Zip(BytesIO(original), stem, MAX_DOCUMENT_BYTES)
                    add_comments(own := own_document(archive), graph.text, comments, hiding_styles(archive))
                    word = own
                except Exception as error:  # the libraries raise every type for a damaged file
                    yield f"{stem}.docx has the text without its formatting, which is damaged ({first_line(error)})."
            if not word:
                add_comments(word := clean_document(document), graph.text, comments)
            word.save(content := BytesIO())
            silent += [] if comments else [stem]
            yield f"{stem}.docx", content.getvalue()
    if unread:
        yield f"No essay was read, so there is no file for: {first_few(unread)}."
    if silent:
        yield f"The model is sure of nothing to say, so there is no comment for: {first_few(silent)}."


def _distinct(name: str, essay: Essay) -> str:
    """An id that is a file's path has a suffix, which the returned file would repeat."""
    return name_with_id(name, replace(essay, id=essay.id and essay.id.removesuffix(".docx")))
