"""What docx, odt and HTML share: a limit on the size of their tree, and leaving parts of it out by name."""

from collections.abc import Mapping
from typing import Any

from lxml import etree

from claimgraph.errors import ClaimgraphError

_MAX_XML_NODES = 2_000_000  # each takes up to 250 bytes
_LEFT_OUT = "left-out"


def check_nodes(markup: bytes, name: str, limit: int) -> None:
    if markup.count(b"<") - markup.count(b"</") + markup.count(b'="') > limit:
        raise ClaimgraphError(
            f"{name} has more than the limit of {limit:,} tags and attributes. Save each essay on its own, as text."
        )


def xml_tree(xml: bytes, name: str) -> Any:
    check_nodes(xml, name, _MAX_XML_NODES)
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, huge_tree=True))


def leave_out(tree: Any, parts: Mapping[str, str], **xpath_options: Any) -> list[str]:
    """Remove what each XPath finds, and return the names of those that found something."""
    found = {kind: tree.xpath(pattern, **xpath_options) for kind, pattern in parts.items()}
    for elements in found.values():
        for element in elements:
            element.tag = _LEFT_OUT
    etree.strip_elements(tree, _LEFT_OUT, with_tail=False)
    return [kind for kind, elements in found.items() if elements]
