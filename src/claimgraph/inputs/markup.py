"""The text of HTML, as editors and learning platforms store it in a file, a cell or a field."""

import html
import re

from lxml import etree

from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.submission import MAX_CHARACTERS, PICTURES, Content, NoEssay, too_long
from claimgraph.inputs.trees import check_nodes, leave_out
from claimgraph.terminal import NOT_IN_XML, without_terminal_codes
from claimgraph.text import MAX_LINE_CHARACTERS, decode

_BLOCKS = "p|div|h[1-6]|ul|ol|li|table|tr|td|blockquote|pre|body|html"
_INLINE = "a|b|i|u|s|em|strong|span|font|sup|sub|mark|ins|del|code"
_CLOSED_BLOCK = re.compile(rf"</(?:{_BLOCKS})\s*>|\A\s*<(?:{_BLOCKS}|!doctype)[\s>]", re.IGNORECASE)
_TAG = re.compile(rf"{_CLOSED_BLOCK.pattern}|</(?:{_INLINE})\s*>|<br\s*/?>|<img\s+\w+=", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{2,6}|#x[\da-f]{2,5}|nbsp|amp|quot|apos|[lg]t|[lr][sd]quo|[mn]dash);", re.IGNORECASE)
# A `<` that a person typed, as in `cost<benefit`. It begins no comment, no bare tag, and no tag with attributes.
_LESS_THAN = re.compile(
    r"<(?!!--|!\[|(?i:!doctype|\?xml)"
    r"|/?[\w:-]+\s*(?:\s(?:hidden|nowrap)\s*)?/?>|[\w:-]+\s+(?:\w+\s+)?[\w:-]+=[^<>]*>)"
)
# These were typed too, unless their end is in the text: `<Smith>`, or a `<script>` that would swallow the rest.
_NEEDS_END = re.compile(rf"<(?!/|(?:{_BLOCKS}|{_INLINE}|[bh]r|wbr|col|th|tbody|d[dt])\s*>)(!--|[\w:-]+(?=\s*>))", re.I)
_MAX_NODES = 400_000  # enough for a styled span around each word of the longest essay
_MAX_LINK_PAGE_CHARACTERS = 500
_BREAK = "\ufdd0"  # a noncharacter, which stands for a line break while white space is collapsed
_STYLE = "translate(@style, 'DISPLAYNOE ', 'displaynoe')"
_REDIRECT = "//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh'][contains(@content, '=')]/@content"
_CANVAS_HEADING = "/html/body/h1[1][. = /html/head/title][following-sibling::div[starts-with(@style, 'width: 600px')]]"
_LEFT_OUT = {
    "hidden text": f"//body//*[@hidden or (@style and contains({_STYLE}, 'display:none'))][normalize-space()]",
    "deleted text": "//del",
    # As Word, LibreOffice, Google Docs and Markdown converters write them.
    "footnotes": "//*[@style or @id or @class or @href or p][contains(@style, 'mso-footnote-id') "
    "or contains(@style, 'mso-element:footnote') or starts-with(@id, 'sdfootnote') or @class = 'sdfootnoteanc' "
    "or starts-with(@class, 'footnote') or starts-with(@href, '#ftnt') or self::div/p/a[starts-with(@id, 'ftnt')]"
    "[starts-with(@href, '#ftnt_ref')]]",
    "comments": "//*[@style or @class or @href or p][contains(@style, 'mso-element:comment') "
    "or @class = 'msocomanchor' or starts-with(@href, '#cmnt') or self::div/p/a[starts-with(@href, '#cmnt_ref')]]",
    "headers or footers": "//div[@title = 'header' or @title = 'footer']",
    PICTURES: "//img",
}


def read_html(data: bytes, name: str, encoding: str | None = None) -> Content:
    return _content(_for_lxml(decode(data, name, encoding, is_html=True), name), name)


def cell_content(text: str, name: str) -> Content:
    """A cell or a field may be written in HTML. One that only mentions a tag, or has `a < b`, is not."""
    if len(text) <= MAX_LINE_CHARACTERS and "<" in text and _TAG.search(text):
        check_nodes(text.encode(errors="replace"), name, _MAX_NODES)  # before the slow search for what was typed
        return _content(_for_lxml(_with_typed_signs_escaped(text), name), name)
    return Content(html.unescape(text) if "&" in text and _ENTITY.search(text) else text)


def _with_typed_signs_escaped(text: str) -> str:
    text = _LESS_THAN.sub("&lt;", text)
    if not _NEEDS_END.search(text):
        return text
    ended = {"!--" if end[0] == "-->" else end[1].lower() for end in re.finditer(r"-->|</([\w:-]+)", text)}
    return _NEEDS_END.sub(lambda start: start[0] if start[1].lower() in ended else f"&lt;{start[1]}", text)


def _content(markup: bytes, name: str) -> Content:
    """The visible text, with a blank line between paragraphs. Where no tag marks those, typed line breaks are kept."""
    import html_text

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    tree = etree.fromstring(markup, parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise ClaimgraphError(f"{name} cannot be read as HTML ({fatal[0].message.strip()}). Save it as plain text.")
    student = tree.xpath(f"string({_CANVAS_HEADING})").rpartition(": ")[2] or None
    leave_out(tree, {"the assignment and the student": _CANVAS_HEADING})
    left_out = leave_out(tree, _LEFT_OUT)
    etree.strip_elements(tree, "title", "script", "style", "template", "xml", with_tail=False)
    size = sum(len(text) for text in tree.itertext() if not text.isspace())
    if size < _MAX_LINK_PAGE_CHARACTERS and (redirects := tree.xpath(_REDIRECT)):
        raise NoEssay(f"A link was handed in: {redirects[0].partition('=')[2]}. Download the essay from there.")
    if size > 2 * MAX_CHARACTERS:  # the rest is slow
        raise too_long(name)
    for element in tree.iter("br"):
        element.text = _BREAK
    # The converter would put a space at each inline tag, also within a word.
    blocks = html_text.NEWLINE_TAGS - {"br"} | html_text.DOUBLE_NEWLINE_TAGS | {"td", "th", "section", "center"}
    etree.strip_tags(tree, *{element.tag for element in tree.iterdescendants()} - blocks)
    tree = etree.fromstring(etree.tostring(tree, method="html"), parser)  # joins the pieces of text in linear time
    for element in tree.iter("pre"):
        element.text = (element.text or "").replace("\n", _BREAK)
    text = html_text.etree_to_text(tree, double_newline_tags=blocks)
    return Content(re.sub(r"\n{3,}", "\n\n", re.sub(f" ?{_BREAK} ?", "\n", text)).strip(), left_out, student)


def _for_lxml(markup: str, name: str) -> bytes:
    markup = NOT_IN_XML.sub("\ufffd", re.sub(r"\r\n?|[\v\f]", "\n", without_terminal_codes(markup)))
    start = "<html>" if _CLOSED_BLOCK.search(markup) else "<html><pre>"
    # A browser shows what follows these two end tags, and lxml would drop it.
    check_nodes(source := (start + re.sub(r"(?i)</(?:body|html)\s*>", "", markup)).encode(), name, _MAX_NODES)
    return source
