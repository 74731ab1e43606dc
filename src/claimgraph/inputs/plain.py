"""The essay in a text or Markdown file, without what Google Docs and Blackboard put around it."""

import re

from claimgraph.inputs.markup import cell_content
from claimgraph.inputs.submission import MAX_CHARACTERS, PICTURES, Content, NoEssay, too_long
from claimgraph.text import decode

MAX_TEXT_BYTES = 4 * MAX_CHARACTERS + 4  # in UTF-32, after a byte order mark
_RECEIPT = re.compile(
    r"Name: (?P<student>[^\r\n]*?)(?: \([^\r\n()]*\))?\s+Assignment: .{0,1000}?\nSubmission Field:\s*"
    r"(?:There is no student submission text data for this assignment\.|(?P<text>.*))\s*\nComments:",
    re.DOTALL,
)
# Markdown's pictures that are stored in the file: in place, or as a reference and its definition.
_PICTURE = re.compile(
    r"!\[[^\[\]]*\](?:\(data:[^()]*\)|\[[^\[\]]*\])|^\[[^\[\]]*\]: *<?data:\S*|<img src=\"data:[^<>]*>", re.MULTILINE
)
_COMMENT_MARK = re.compile(r"\[([a-z]{1,2})\]")


def read_plain(data: bytes, name: str, encoding: str | None = None) -> Content:
    if len(data) > MAX_TEXT_BYTES:
        raise too_long(name)
    text = decode(data, name, encoding)
    if receipt := _RECEIPT.match(text):
        if not receipt["text"]:
            raise NoEssay("This is only a receipt: no text was typed in, and no attached file is here.")
        return cell_content(receipt["text"].strip(), name)
    return _without_comments(text)


def read_markdown(data: bytes, name: str, encoding: str | None = None) -> Content:
    text, pictures = _PICTURE.subn("", decode(data, name, encoding))
    return Content(text, [PICTURES] * bool(pictures))


def read_receipt(data: bytes) -> tuple[str, bool] | None:
    """Blackboard's file about an attempt: the student's name, and whether any text was typed in."""
    receipt = _RECEIPT.match(decode(data, "a receipt"))
    return (receipt["student"], bool(receipt["text"])) if receipt else None


def _without_comments(text: str) -> Content:
    """Google Docs marks each comment's place with [a], [b] and so on, and lists them after the text."""
    body, first, rest = text.rpartition("\n[a]")
    labels = {match[1] for line in (first + rest).splitlines() if (match := _COMMENT_MARK.match(line))}
    # In a quotation, such brackets change a word's first letter.
    marks = [match[1] for match in re.finditer(rf"{_COMMENT_MARK.pattern}(?![a-z])", body) if match[1] in labels]
    if not labels or sorted(marks) != sorted(labels):
        return Content(text)
    return Content(re.sub(rf"\[(?:{'|'.join(labels)})\](?![a-z])", "", body).rstrip(), ["comments"])
