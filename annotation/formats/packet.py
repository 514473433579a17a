"""An XMP packet, whether it lies in a photo or beside it."""

from collections.abc import Iterable, Mapping

from lxml import etree

from annotation.formats.dates import first_date
from annotation.formats.markup import Element, legal, parse_xml
from annotation.formats.records import Details, FormatError
from annotation.lexicon.words import BadWordError, clean_word, split_words

# Photo managers keep a keyword's branch when they rewrite a sidecar, so that is what marks a machine tag.
MACHINE_BRANCH = "Annor suggestions"
MAX_BYTES = 20_000_000

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "annor": "urn:annor:xmp:1.0/",
}
_FLAT, _SCORES, _ABSENT = "dc:subject", "annor:MachineTags", "annor:Absent"
_LIGHTROOM, _DIGIKAM = "lr:hierarchicalSubject", "digiKam:TagsList"
_SEPARATORS = {_LIGHTROOM: "|", _DIGIKAM: "/"}
_HOUSEKEEPING = {"darktable", "_digikam_internal_tags_", MACHINE_BRANCH.lower()}
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_EMPTY = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
<rdf:Description rdf:about="">
</rdf:Description>
</rdf:RDF>
</x:xmpmeta>"""


class Packet:
    """Changes touch only their own properties. Words are as they were typed, and not yet cleaned."""

    def __init__(self, text: str = "", name: str = "") -> None:
        self._root = parse_xml(text if text.strip() else _EMPTY, name, keep_comments=True)
        rdf = next(self._root.iter(_full("rdf:RDF")), None)
        if rdf is None:
            raise FormatError(f"{name} is not XMP.")
        description = _full("rdf:Description")
        self._descriptions = rdf.findall(description) or [etree.SubElement(rdf, description, {_full("rdf:about"): ""})]

    @property
    def keywords(self) -> list[str]:
        """People's: the flat list, and the last level of each hierarchical keyword."""
        leaves = self._leaves()
        others = self.not_keywords
        return [*(word for word in self._flat() if _same(word) not in others), *leaves]

    @property
    def not_keywords(self) -> set[str]:
        """What flat lists repeat from machine tags and a manager's own notes, unless a person has said it too."""
        words = [level for path in self._paths() if _same(path[0]) in _HOUSEKEEPING for level in path]
        words += [item.rpartition("=")[0] for item in self._values(_SCORES)]
        whole = [item for name, mark in _SEPARATORS.items() for item in self._values(name) if mark in item]
        return {*map(_same, words + whole)} - {*map(_same, self._leaves())}

    @property
    def absent(self) -> list[str]:
        return self._values(_ABSENT)

    @property
    def details(self) -> Details:
        return Details(
            title=self._first("dc:title"),
            caption=self._first("dc:description"),
            identifier=self._first("dc:identifier"),
            rights=self._first("dc:rights"),
            taken=first_date(*map(self._first, ("exif:DateTimeOriginal", "photoshop:DateCreated"))),
        )

    def describe(self, keywords: Iterable[str], absent: Iterable[str], details: Details) -> None:
        """Fill a new packet."""
        self._extend(_FLAT, keywords)
        self._extend(_ABSENT, absent)
        texts = {"dc:title": details.title, "dc:description": details.caption, "dc:rights": details.rights}
        for name, text in texts.items():
            self._extend(name, [text] if text else [], "rdf:Alt")
        taken = details.taken.isoformat() if details.taken else ""
        plain = {"dc:identifier": details.identifier, "exif:DateTimeOriginal": taken, "photoshop:DateCreated": taken}
        for name, text in plain.items():
            if text:
                self._new(name).text = legal(text)

    def set_machine_tags(self, scores: Mapping[str, float]) -> None:
        """In place of the earlier ones. A word that a person has given or refused is left alone."""
        self._remove_machine_tags()
        settled = {*map(_same, self.keywords + self.absent)}
        scores = {word: score for word, score in scores.items() if _same(word) not in settled}
        if not scores:
            return
        # Where there is a hierarchy, managers pass over the flat list, so people's words must be in both.
        levels = {_same(level) for path in self._paths() for level in path}
        flat_only = [word for word in self.keywords if _same(word) not in levels]
        for name in (_LIGHTROOM, _DIGIKAM) if self._values(_DIGIKAM) else (_LIGHTROOM,):
            mark = _SEPARATORS[name]
            self._extend(name, [word for word in flat_only if mark not in word])
            self._extend(name, [f"{MACHINE_BRANCH}{mark}{word.replace(mark, ' ')}" for word in scores])
        self._extend(_FLAT, scores)
        self._extend(_SCORES, [f"{word}={score:.3f}" for word, score in scores.items()])

    def to_bytes(self) -> bytes:
        return bytes(etree.tostring(self._root.getroottree(), encoding="utf-8", xml_declaration=True)) + b"\n"

    def _remove_machine_tags(self) -> None:
        ours = {_same(item.rpartition("=")[0]) for item in self._values(_SCORES)}
        ours |= {_same(level) for path in self._paths() if path[0] == MACHINE_BRANCH for level in path}
        ours &= self.not_keywords
        stale = [item for item in self._items(_FLAT) if _same(item.text or "") in ours]
        for name, mark in _SEPARATORS.items():
            stale += [item for item in self._items(name) if (item.text or "").startswith(MACHINE_BRANCH + mark)]
        for item in stale + self._items(_SCORES):
            item.getparent().remove(item)

    def _flat(self) -> list[str]:
        return self._values(_FLAT) if self._items(_FLAT) else split_words(self._values(_FLAT))

    def _paths(self) -> list[list[str]]:
        paths = (item.split(mark) for name, mark in _SEPARATORS.items() for item in self._values(name))
        return [levels for path in paths if (levels := [level.strip() for level in path if level.strip()])]

    def _leaves(self) -> list[str]:
        return [path[-1] for path in self._paths() if _same(path[0]) not in _HOUSEKEEPING]

    def _elements(self, name: str) -> list[Element]:
        return [element for description in self._descriptions for element in description.iterchildren(_full(name))]

    def _items(self, name: str) -> list[Element]:
        return [item for element in self._elements(name) for item in element.iter(_full("rdf:li"))]

    def _values(self, name: str) -> list[str]:
        """A property is a list, plain text or an attribute. The default language comes first."""
        items = sorted(self._items(name), key=lambda item: item.get(_LANGUAGE) != "x-default")
        texts = [element.text for element in items + self._elements(name)]
        texts += [description.get(_full(name)) for description in self._descriptions]
        return [text.strip() for text in texts if text and text.strip()]

    def _first(self, name: str) -> str:
        return next(iter(self._values(name)), "")

    def _new(self, name: str) -> Element:
        prefix = name.partition(":")[0]
        element = etree.SubElement(self._descriptions[0], _full(name), nsmap={prefix: NAMESPACES[prefix]})
        element.tail = "\n"
        return element

    def _extend(self, name: str, texts: Iterable[str], kind: str = "rdf:Bag") -> None:
        if not (texts := list(texts)):
            return
        lists = (child for element in self._elements(name) for child in element.iterchildren(_full("rdf:*")))
        if (container := next(lists, None)) is None:  # A plain value becomes the start of the list.
            texts = split_words(self._values(name)) + texts
            for description in self._descriptions:
                description.attrib.pop(_full(name), None)
            for element in self._elements(name):
                element.getparent().remove(element)
            container = etree.SubElement(self._new(name), _full(kind))
        for text in texts:
            item = etree.SubElement(container, _full("rdf:li"), {_LANGUAGE: "x-default"} if kind == "rdf:Alt" else {})
            item.text, item.tail = legal(text), "\n"


def _full(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def _same(word: str) -> str:
    try:
        return clean_word(word)
    except BadWordError:
        return word
