"""The text of HTML, as editors and learning platforms store it in a file, a cell or a field."""

import html
import re

from claimgraph.errors import ClaimgraphError
from claimgraph.text import warn_unread, without_terminal_codes

_BLOCKS = "p|div|h[1-6]|ul|ol|li|table|tr|td|blockquote|pre|body|html"
_INLINE = "a|b|i|u|s|em|strong|span|font|sup|sub|mark|ins|del|code"
_CLOSED_BLOCK = re.compile(rf"</(?:{_BLOCKS})\s*>|\A\s*<(?:{_BLOCKS}|!doctype)[\s>]", re.IGNORECASE)
_TAG = re.compile(rf"{_CLOSED_BLOCK.pattern}|</(?:{_INLINE})\s*>|<br\s*/?>|<img\s+\w+=", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{2,6}|#x[\da-f]{2,5}|nbsp|amp|quot|apos|[lg]t|[lr][sd]quo|[mn]dash);", re.IGNORECASE)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BREAK = "\ufdd0"  # a noncharacter, which stands for a line break while white space is collapsed
_STYLE = "translate(@style, 'DISPLAYNOE ', 'displaynoe')"
_UNREAD = {
    "hidden text": f"//body//*[@hidden or contains({_STYLE}, 'display:none')][normalize-space()]",
    "deleted text": "//del",
    # As Word, LibreOffice and Markdown converters write them.
    "footnotes": "//*[contains(@style, 'mso-footnote-id') or contains(@style, 'mso-element:footnote') "
    "or starts-with(@id, 'sdfootnote') or @class = 'sdfootnoteanc' or starts-with(@class, 'footnote')]",
    "headers or footers": "//div[@title = 'header' or @title = 'footer']",
    "pictures": "//img",
}


def has_markup(text: str) -> bool:
    """Whether a text is written in HTML. One that only mentions a tag, or has `a < b`, is not."""
    return bool(_TAG.search(text) or _ENTITY.search(text))


def html_text(markup: str, name: str = "a text") -> str:
    """The visible text, with a blank line between paragraphs. `name` says in messages whose text it is.

    Where no tag marks paragraphs, the line breaks that were typed are kept.
    """
    if not _TAG.search(markup):
        return html.unescape(markup)
    import html_text as converter
    from lxml import etree
    from lxml.html import HTMLParser

    markup = re.sub(r"\r\n?|[\v\f]", "\n", without_terminal_codes(markup))
    if not _CLOSED_BLOCK.search(markup):
        markup = f"<pre>{markup}</pre>"
    parser = HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    # A browser shows what follows these two end tags, and lxml would drop it.
    source = re.sub(r"(?i)</(?:body|html)\s*>", "", _NOT_IN_XML.sub("\ufffd", markup))
    tree = etree.fromstring(f"<html>{source}".encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise ClaimgraphError(f"{name} cannot be read as HTML ({fatal[0].message.strip()}). Save it as plain text.")
    unread = {kind: tree.xpath(pattern) for kind, pattern in _UNREAD.items()}
    warn_unread(name, [kind for kind, elements in unread.items() if elements])
    for element in {element for elements in unread.values() for element in elements} - {tree}:
        element.clear(keep_tail=True)
    etree.strip_elements(tree, "title", "script", "style", "template", "xml", with_tail=False)
    for element in tree.iter("br"):
        element.text = _BREAK
    # The converter would put a space at each inline tag, also within a word.
    blocks = converter.NEWLINE_TAGS - {"br"} | converter.DOUBLE_NEWLINE_TAGS | {"td", "th", "section", "center"}
    etree.strip_tags(tree, *{element.tag for element in tree.iterdescendants()} - blocks)
    tree = etree.fromstring(etree.tostring(tree, method="html"), parser)  # joins the pieces of text in linear time
    for element in tree.iter("pre"):
        element.text = (element.text or "").replace("\n", _BREAK)
    text = converter.etree_to_text(tree, double_newline_tags=blocks)
    return re.sub(r"\n{3,}", "\n\n", re.sub(f" ?{_BREAK} ?", "\n", text)).strip()
