"""The headings that people and programs give a table's columns. Each pattern is matched against `plain` text."""

import re
import unicodedata

FILE = re.compile(
    r"(source|image|photo|picture|img)?(file|image|photo|picture|img|path)s?(name|path|id)?|name"
    r"|datei(name)?|bild|fichier|archivo|arquivo|bestand|foto|文件名?"
)
_KEYWORDS = re.compile(
    r"(xmp|iptc|image|photo|object)?(keyword|tag|label|word|subject|class|category|term)(s|es|names?|list)?\d*"
    r"|categories|(schlag|stich)wort(e|er)?|motscle(f)?s|palabrasclave|palavraschave|etiquetas?|trefwoorden|关键[词字]|标签"
)
ABSENT = re.compile(r"absent(keywords|words|tags)?")
# Beside one keyword a row, a 0 in such a column is a "no".
VERDICT = re.compile(r"present|confidence|value")
# The first heading of each line that a table has is the one used.
DETAILS = {
    "title": ("title", "objectname", "headline", "titel", "titre", "titulo", "标题"),
    "caption": ("caption", "description", "captionabstract", "imagedescription", "beschreibung", "legende"),
    "identifier": (
        *("identifier", "accessionnumber", "accessionno", "accession", "inventorynumber", "inventoryno"),
        *("cataloguenumber", "catalognumber", "referencenumber", "reference", "ref", "objectid", "id", "signatur"),
    ),
    "rights": ("rights", "copyright", "copyrightnotice", "licence", "license", "rechte", "droits"),
    "taken": ("datetaken", "taken", "datetimeoriginal", "datecreated", "date", "created", "datum", "fecha", "year"),
}
_OTHER = re.compile(
    r"(note|comment|remark|author|creator|credit|photographer|artist|owner|annotator|suggestion)s?|suggested"
    r"|url|link|source|split|subset|set|fold|folder|directory|status|rating|score|size|width|height|format|type"
    r"|camera|make|model|lens|md5|sha\d*|hash|checksum|index|unnamed\d*|[xy](min|max)|.*(date|time|url)"
)


def plain(heading: str) -> str:
    """Letters and digits only, in lower case, without accents or a prefix such as `dc:`."""
    text = unicodedata.normalize("NFKD", heading).casefold()
    return re.sub(r"[\W_]", "", re.sub(r"^\s*(dc|dcterms|xmp(-\w+)?|iptc|exif)[:.]|\(s\)", "", text))


def is_keywords(heading: str) -> bool:
    # "Tags (comma separated)"
    return bool(_KEYWORDS.fullmatch(plain(heading.partition("(")[0])))


def is_detail(heading: str) -> bool:
    return any(plain(heading) in names for names in DETAILS.values())


def is_never_keywords(heading: str) -> bool:
    name = plain(heading)
    return is_detail(heading) or any(pattern.fullmatch(name) for pattern in (_OTHER, FILE, ABSENT))
