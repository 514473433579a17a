"""XML, in and out. No label format needs entities, so a file that declares any is refused before it can expand."""

import html
import re
from functools import lru_cache
from typing import Any, TypeAlias

from lxml import etree

from annotation.formats.records import FormatError

Element: TypeAlias = Any

_ILLEGAL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(text: str, name: str, keep_comments: bool = False) -> Element:
    if "<!ENTITY" in text:
        raise FormatError(f"{name} declares XML entities, which could expand without limit.")
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, remove_comments=not keep_comments, remove_pis=not keep_comments
    )
    try:
        return etree.fromstring(text.strip(" \t\r\n\0").encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
        raise FormatError(f"{name}, line {error.lineno}: not XML ({cause}).") from error


def legal(text: str) -> str:
    """With the characters that XML cannot hold replaced."""
    return _ILLEGAL.sub("\ufffd", text)


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """For a word or a name, as text or in a quoted attribute."""
    return html.escape(legal(text))
