"""The keywords and details inside a photo file: XMP first, then IPTC, then EXIF; but for the date, EXIF first."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from bs4.dammit import UnicodeDammit
from PIL.ExifTags import Base

from annotation.formats.dates import first_date
from annotation.formats.packet import MAX_BYTES, Packet
from annotation.formats.records import MAX_TAGS, Details, FormatError
from annotation.lexicon.words import BadWordError, clean_word, split_words
from indexing.photos.decode import BadPhotoError
from indexing.photos.files import RAW_SUFFIXES, SUFFIXES
from indexing.photos.header import Header, read_header

_TITLE, _KEYWORDS, _DATE, _TIME, _RIGHTS, _CAPTION = 5, 25, 55, 60, 116, 120
_IPTC_KEYWORD_BYTES = 64
_FILE_ENDINGS = (*SUFFIXES, *RAW_SUFFIXES, ".psd", ".xmp")
_FILE_NAME = re.compile(r"jpe?g|tiff?|_?(dsc[fn]?|img|mg|dji|pxl)_?\d{4}[\d_-]*")
# What cameras write as every photo's description, and photo managers copy into its caption.
_CAMERA_CAPTION = re.compile(r"SONY DSC|[A-Z ]+ DIGITAL CAMERA")


def read_embedded(file: Path | IO[bytes]) -> tuple[list[str], Details]:
    """Never raises: what is damaged is left out. An open file is left where it was."""
    try:
        return embedded_in(read_header(file))
    except BadPhotoError:
        return [], Details()


def embedded_in(header: Header) -> tuple[list[str], Details]:
    packet = _packet(header)
    words: dict[str, None] = {}
    for keyword in without_file_names(_keywords(header, packet)):
        with suppress(BadWordError):
            words[clean_word(keyword)] = None

    title, caption, rights, date, time = (
        next(iter(_iptc(header, field)), "") for field in (_TITLE, _CAPTION, _RIGHTS, _DATE, _TIME)
    )
    # EXIF's description is left out: cameras fill it with their maker's name.
    details = Details(
        title=title,
        caption=caption,
        rights=rights or _text(header.exif.get(Base.Copyright)),
        taken=first_date(f"{date} {time[:6]}".strip()),
    )
    shutter = Details(taken=first_date(_text(header.exif.get(Base.DateTimeOriginal))))
    details = shutter.over(packet.details.over(details) if packet else details)
    if _CAMERA_CAPTION.fullmatch(details.caption):
        details = replace(details, caption="")
    return list(words)[:MAX_TAGS], details


def without_file_names(keywords: list[str]) -> list[str]:
    """Asset managers add a file's name or suffix to its keywords, which says nothing of what it shows."""
    plain = {keyword: keyword.strip().lower() for keyword in keywords}
    return [each for each, word in plain.items() if not (word.endswith(_FILE_ENDINGS) or _FILE_NAME.fullmatch(word))]


def typed_keywords(header: Header) -> list[str]:
    """In their own letter case, without machine tags, and perhaps repeated."""
    return _keywords(header, _packet(header))


def _keywords(header: Header, packet: Packet | None) -> list[str]:
    older = _iptc(header, _KEYWORDS)
    if isinstance(windows := header.exif.get(Base.XPKeywords), bytes):
        older += split_words([windows.decode("utf-16-le", "ignore").strip("\0")])
    if not packet:
        return older
    # IPTC repeats XMP's flat list, with its machine tags, and cuts long keywords short.
    keywords = packet.keywords
    repeats = packet.not_keywords | {
        keyword.encode()[:_IPTC_KEYWORD_BYTES].decode(errors="ignore").strip().lower() for keyword in keywords
    }
    return keywords + [keyword for keyword in older if keyword.lower() not in repeats]


def _packet(header: Header) -> Packet | None:
    if 0 < len(header.xmp) <= MAX_BYTES:
        with suppress(FormatError):
            return Packet(_text(header.xmp))
    return None


def _iptc(header: Header, field: int) -> list[str]:
    value = header.iptc.get((2, field))
    return [text for each in (value if isinstance(value, list) else [value]) if (text := _text(each))]


def _text(value: Any) -> str:
    if isinstance(value, str):  # Pillow reads EXIF as Latin-1, whatever it was.
        value = value.encode("latin-1", "replace")
    if not isinstance(value, bytes) or not value:
        return ""
    text = UnicodeDammit(value, ["utf-8", "windows-1252"]).unicode_markup or ""
    return text.replace("\0", " ").strip()
