"""Put comments in a Word document's margin, each on its words, and change nothing else.

A place in the text is a count of the characters before it that are no white space. So it is the same place in the
student's own file and in a clean one, whatever became of the line breaks.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import accumulate, count
from typing import Any, NamedTuple

from docx.document import Document as WordDocument
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from lxml import etree

from claimgraph.inputs.documents import walk_docx
from claimgraph.inputs.trees import xml_tree
from claimgraph.report.handback.comments import PROGRAM, Comment
from claimgraph.report.handback.documents import for_xml

_RUN, _PARAGRAPH, _FORMAT, _ID = map(qn, ["w:r", "w:p", "w:rPr", "w:id"])
_MARKERS = _START, _END, _REFERENCE = "w:commentRangeStart", "w:commentRangeEnd", "w:commentReference"
_THREADS = "http://schemas.microsoft.com/office/2011/relationships/commentsExtended"


class _Place(NamedTuple):
    """Before the character `at` of a node of text. `order` is the node's among them."""

    order: int
    at: int
    node: Any


def add_comments(word: WordDocument, text: str, comments: Sequence[Comment], hiding: str = "") -> None:
    """`text` is what the reader finds in the document, and `hiding` names its styles that hide text."""
    _remove_earlier(word)
    root = word.element
    copy = xml_tree(etree.tostring(root), "the essay")  # the reader's walk takes a tree apart
    twins = dict(zip(copy.iter(etree.Element), root.iter(etree.Element), strict=True))
    pieces = [(twins[node], own) for node, own in walk_docx(copy.find(qn("w:body")), hiding)[0] if own.strip()]
    starts = [0, *accumulate(sum(not character.isspace() for character in own) for _, own in pieces)]
    before = [0, *accumulate(not character.isspace() for character in text)]
    if starts[-1] != before[-1]:
        raise ValueError("its text is not the essay's")
    letters: dict[int, list[int]] = {}

    def place(number: int, after: bool) -> _Place:
        node, own = pieces[order := bisect_right(starts, number) - 1]
        if order not in letters:
            letters[order] = [at for at, character in enumerate(own) if not character.isspace()]
        return _Place(order, letters[order][number - starts[order]] + after, node)

    ids, markers, written = _free_ids(word) if comments else iter(()), [], []
    for comment in comments:
        first, last = place(before[comment.start], False), place(before[comment.end] - 1, True)
        # In LibreOffice, a comment that leaves a table's cell loses its words. So it ends with that cell.
        cell = _cell(first.node)
        if beyond := next((n for n in range(first.order, last.order + 1) if _cell(pieces[n][0]) is not cell), None):
            last = place(starts[beyond] - 1, True)
        # Word shows no comment in a text box, so it goes on the box, and quotes its words.
        boxed = next((own for own in (first, last) if _box(own.node) is not None), None)
        quote = f"On “{' '.join(text[comment.start : comment.end].split())}”: " if boxed else ""
        written.append(_written(word, comment, quote, number := next(ids)))
        markers += [(boxed or first, True, number), (boxed or last, False, number)]
    if written:
        word.comments._comments_elm.extend(written)
    # From the end, since a cut leaves all that lies before it where it was.
    markers.sort(key=lambda item: (*item[0][:2], item[1]))
    for own, is_start, number in reversed(markers):
        _mark(own, is_start, number, ids)


def _written(word: WordDocument, comment: Comment, quote: str, number: int) -> Any:
    """A comment's element. It waits outside the document, since python-docx reads all that are in it to add one."""
    initials = "".join(name[0] for name in comment.author.partition("(")[0].split()).upper()
    new = word.comments.add_comment(for_xml(quote + comment.words), for_xml(comment.author), for_xml(initials))
    new._comment_elm.id = number
    if comment.signature:
        new.add_paragraph().add_run(for_xml(comment.signature)).italic = True
    word.comments._comments_elm.remove(new._comment_elm)
    return new._comment_elm


def _mark(place: _Place, is_start: bool, number: int, ids: Iterator[int]) -> None:
    marker, reference = (OxmlElement(tag, {_ID: str(number)}) for tag in (_START if is_start else _END, _REFERENCE))
    if (box := _box(place.node)) is None:
        _insert(marker, place, ids)
    else:
        (box.addprevious if is_start else box.addnext)(marker)
    if not is_start:
        # Not inside a link, a form's field or a tracked insertion, with which the comment would be deleted.
        outermost = next(own for own in [marker, *marker.iterancestors()] if own.getparent().tag == _PARAGRAPH)
        outermost.addnext(run := OxmlElement("w:r"))
        run.append(reference)


def _insert(marker: Any, place: _Place, ids: Iterator[int]) -> None:
    """Cut the place's run in two of the same format, unless the place is at one of its ends."""
    node, run = place.node, place.node.getparent()
    if not place.at and all(own.tag == _FORMAT for own in node.itersiblings(preceding=True)):
        run.addprevious(marker)
        return
    if 0 < place.at < len(node.text or ""):
        node.set(qn("xml:space"), "preserve")
        node.addnext(rest := deepcopy(node))
        node.text, rest.text = node.text[: place.at], node.text[place.at :]
    if moved := [node] * (not place.at) + list(node.itersiblings()):
        run.addnext(second := OxmlElement("w:r"))
        second.extend(map(deepcopy, run.findall(_FORMAT)))
        for change in second.iterfind(f".//*[@{_ID}]"):  # a tracked change of format
            change.set(_ID, str(next(ids)))
        second.extend(moved)
    run.addnext(marker)


def _cell(node: Any) -> Any:
    return next(node.iterancestors(qn("w:tc")), None)


def _box(node: Any) -> Any:
    """The run that holds the text box with this node, if it lies in one."""
    runs = list(node.iterancestors(_RUN))
    return runs[-1] if len(runs) > 1 else None


def _free_ids(word: WordDocument) -> Iterator[int]:
    used = {*word.element.xpath("//@w:id"), *(str(comment.comment_id) for comment in word.comments)}
    return (number for number in count() if str(number) not in used)


def _remove_earlier(word: WordDocument) -> None:
    """The program's comments on an earlier draft would no longer be true. One that has a reply stays."""
    if not word.element.xpath(f"//{_REFERENCE}"):
        return
    threads = [
        link.target_part for link in word.part.rels.values() if link.reltype == _THREADS and not link.is_external
    ]
    parents = "//@*[local-name() = 'paraIdParent']"
    answered = {paragraph for part in threads for paragraph in xml_tree(part.blob, "the essay").xpath(parents)}
    gone = set()
    for comment in list(word.comments):
        element = comment._comment_elm
        if comment.author == PROGRAM and answered.isdisjoint(element.xpath(".//@*[local-name() = 'paraId']")):
            gone.add(element.get(_ID))
            element.getparent().remove(element)
    for marker in list(word.element.iter(*map(qn, _MARKERS))):
        if marker.get(_ID) in gone:
            marker.getparent().remove(marker)
