"""The text of an RTF file. striprtf reads it, once what that would misread is taken out."""

import re

import regex

from claimgraph.errors import ClaimgraphError, require
from claimgraph.inputs.submission import MAX_CHARACTERS, PICTURES, Content, too_long
from claimgraph.text import MAX_LINE_CHARACTERS, decode

_BINARY = re.compile(r"\\bin(\d{1,9}) ?")  # that many bytes follow
_PICTURE_DATA = regex.compile(r"(?<![\da-fA-F\r\n])[\da-fA-F\r\n]{1000,}+(?=\s*+\})")
_CONTROL = re.compile(r"(?:\\[a-z]+-?\d* ?|\\'.|[{}\r\n])+")
# Hidden and deleted text last until they are turned off, or to the end of their group.
_UNSEEN = regex.compile(
    r"\\(?<word>v|deleted)1?(?![a-z\d])"
    r"(?:[^\\{}]++|\\(?!(?P=word)0|plain).|(?<group>\{(?:[^\\{}]++|\\.|(?&group))*+\}?))*+",
    regex.DOTALL,
)
_LEFT_OUT = {
    "headers or footers": r"\{\\(?:header|footer)[lrf]?\b",
    "footnotes or endnotes": r"[{*]\\footnote\b",
    "comments": r"[{*]\\annotation\b",
    "text boxes": r"[{*]\\shptxt\b",
    PICTURES: r"\{\\(?:pict|NeXTGraphic)\b",
}
# Each pattern and its replacement, with what striprtf would do otherwise.
_FOR_STRIPRTF = {
    r"\\pict": r"\\objdata",  # cut a picture out by a rule that can lose the rest of the file
    r"\\ansicpg(?:0|10000)\b": r"\\ansi",  # take a code page that Python lacks for UTF-8
    r"\{\\field\{": r"{\\field {",  # put a link's address after its text
    r"\\(?:nest)?cell\b": r"\\par",  # put a bar after a table's cell
    r"\\fcharset\d+": r"\g<0> font;",  # search very long for the end of a font's name
}


def read_rtf(data: bytes, name: str, encoding: str | None = None) -> Content:
    require("striprtf", name)
    from striprtf.striprtf import rtf_to_text

    rtf = _PICTURE_DATA.sub("", _without_binary(data.decode("latin-1"))).removeprefix("ï»¿").lstrip()
    rtf = rtf.replace("\\\\", r"\'5c")  # now each backslash begins a control
    # Names of fonts and styles, and hidden text, count here too.
    if len(rtf) > MAX_LINE_CHARACTERS or len(_CONTROL.sub("", rtf)) > 2 * MAX_CHARACTERS:
        raise too_long(name)
    if not rtf.startswith("{\\rtf") or not (end := _end(rtf)):
        raise ClaimgraphError(f"{name} is not RTF, or is cut short. Open it, and save it again as .docx.")
    has_more = re.search("[A-Za-z]{2}", _CONTROL.sub("", rtf[end:]))
    rtf = "{" + decode(rtf[1:end].encode("latin-1"), name, encoding)  # some programs write letters unescaped
    left_out = [kind for kind, pattern in _LEFT_OUT.items() if re.search(pattern, rtf)]
    left_out += ["text after the end of the document"] * bool(has_more)
    code_page = "mac-roman" if re.search(r"\\(?:ansicpg10000|mac)\b", rtf[:100]) else "cp1252"
    for pattern, replacement in _FOR_STRIPRTF.items():
        rtf = re.sub(pattern, replacement, rtf)
    unseen = {match["word"] for match in _UNSEEN.finditer(rtf) if rtf_to_text(match[0], errors="replace").strip()}
    left_out += [kind for word, kind in [("v", "hidden text"), ("deleted", "deleted text")] if word in unseen]
    return Content(rtf_to_text(_UNSEEN.sub(r"\\v0 ", rtf), code_page).rstrip("\n"), left_out)


def _end(rtf: str) -> int | None:
    """Where the outermost group closes. What follows is no part of the document."""
    depth = 0
    for brace in re.finditer(r"(?<!\\)[{}]", rtf):
        if not (depth := depth + (1 if brace[0] == "{" else -1)):
            return brace.end()
    return None


def _without_binary(rtf: str) -> str:
    pieces, done = [], 0
    for match in _BINARY.finditer(rtf):
        if match.start() >= done and rtf[match.start() - 1] != "\\":
            pieces.append(rtf[done : match.start()])
            done = match.end() + int(match[1])
    return "".join([*pieces, rtf[done:]])
