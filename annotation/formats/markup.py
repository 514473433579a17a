"""XML, in and out. No label format needs entities, so a file that declares any is refused before it can expand."""

import html
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeAlias

from lxml import etree

from annotation.formats.records import FormatError

Element: TypeAlias = Any

_ILLEGAL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(text: str, name: str, keep_comments: bool = False) -> Element:
    with _checked(text, name) as content:
        return etree.fromstring(content, etree.XMLParser(**_options(keep_comments)))


def stream_xml(text: str, name: str, root: str, *tags: str) -> Iterator[Element]:
    """The root's children with these tags, if it is a `root`. Each is emptied when the next is asked for."""
    with _checked(text, name) as content:
        for _, element in etree.iterparse(io.BytesIO(content), tag=tags, **_options(keep_comments=False)):
            if [each.tag for each in element.iterancestors()] == [root]:
                yield element
                element.clear()


def legal(text: str) -> str:
    """With the characters that XML cannot hold replaced."""
    return _ILLEGAL.sub("\ufffd", text)


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """For a word or a name, as text or in a quoted attribute."""
    return html.escape(legal(text))


def _options(keep_comments: bool) -> dict[str, Any]:
    removed = not keep_comments
    return {"encoding": "utf-8", "resolve_entities": False, "remove_comments": removed, "remove_pis": removed}


@contextmanager
def _checked(text: str, name: str) -> Iterator[bytes]:
    if "<!ENTITY" in text:
        raise FormatError(f"{name} declares XML entities, which could expand without limit.")
    try:
        yield text.strip(" \t\r\n\0").encode(errors="replace")
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
        raise FormatError(f"{name}, line {error.lineno}: not XML ({cause}).") from error
