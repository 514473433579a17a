"""Hypothesis strategies that spoil a sound file, in its structure or in its bytes."""

import io
import json
import math
import re
import zipfile
from copy import deepcopy

from hypothesis import strategies as st
from lxml import etree
from PIL import Image

TEXTS = (
    *("", " ", "0", "-1", "1", "255", "0.5", "1e308", "-1e308", "1e-320", "9" * 30, "9" * 5000, "nan", "inf", "٣", "²"),
    *("x", "猫", "a" * 300, "\0", "\ud800", "\n", "\r", "\t", ",", ";", "|", '"', "'", "&", "<", ":", "/", "..", "#"),
    *("a.jpg", "../a.jpg", "[]", "{}", '["', "[1]", '["a",1,null,[]]', "null", "0000-00-00", "31/02/2020", "*a", "&a"),
)
VALUES = (
    *(None, True, 0, -1, 0.5, 10**7, 10**30, 1e308, math.nan, math.inf),
    *([], {}, [[]], [{}], [None], [0, 0], [[0, 0]], ["x"], {"x": None}, *TEXTS),
)
BYTES = (b"", b"\0", b"\xff", b"\x80", b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\xff\xfe", b"\n")

_TOKEN = re.compile(r"([\w.]+|\W)")


@st.composite
def mutated(draw, content):
    """From one to three changes, each of a kind that suits what the file still is."""
    # Its own choices would favour the start of a file, which is mostly its header.
    random = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        content = _changed(content, random)
    return content


def zipped(members):
    """With no dates, so that every run spoils the same bytes."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _changed(content, random):
    for change in (_in_zip, _in_png, _in_json, _in_xml, _in_lines, _in_words):
        if random.random() < (0.3 if change is _in_lines else 0.8):
            try:
                return change(content, random)
            except Exception:  # It is not of that kind.
                continue
    return _in_bytes(content, random)


def _in_bytes(content, random):
    # Binary files say most about themselves at their two ends.
    start = random.choice([random.randint(0, len(content)), random.randint(0, 300), -random.randint(1, 300)])
    head, rest = content[:start], content[start:]
    new = random.choice([*BYTES, random.randbytes(1), random.randbytes(4), rest[:20]])
    return head + random.choice([b"", new + rest, *[new + rest[len(new) or 1 :]] * 6])


def _in_words(content, random):
    tokens = _TOKEN.findall(content.decode())
    tokens[random.randrange(len(tokens))] = random.choice([*TEXTS, *random.choices(tokens, k=20)])
    return "".join(tokens).encode(errors="surrogatepass")


def _in_lines(content, random):
    lines = content.decode().splitlines(keepends=True)
    place = random.randrange(len(lines))
    if random.random() < 0.5 and lines[place].startswith("["):
        lines[place] = _in_json(lines[place], random).decode() + "\n"
    else:
        lines[place : place + random.randint(0, 1)] = random.choices(lines, k=random.randint(0, 2))
    return "".join(lines).encode()


def _in_json(content, random):
    def places(node):
        keys = node if isinstance(node, dict) else range(min(len(node), 3)) if isinstance(node, list) else ()
        return [place for key in keys for place in [(node, key), *places(node[key])]]

    root = [json.loads(content)]
    (parent, key), (other, its) = random.choices(places(root), k=2)
    if random.random() < 0.2:
        del parent[key]
    else:
        parent[key] = deepcopy(random.choice([other[its], [parent[key]], *random.choices(VALUES, k=6)]))
    return json.dumps(root[0]).encode()


def _in_xml(content, random):
    root = etree.fromstring(content)
    element, other = random.choices(list(root.iter(etree.Element)), k=2)
    action = random.randrange(5)
    if action == 0:
        element.getparent().remove(element)
    elif action == 1:
        element.append(deepcopy(other))
    elif action == 2:
        del element.attrib[random.choice(element.keys())]
    elif element.attrib and random.random() < 0.8:
        element.set(random.choice(element.keys()), random.choice(TEXTS))
    else:
        element.text = random.choice(TEXTS)
    return etree.tostring(root)


def _in_png(content, random):
    image, file = Image.open(io.BytesIO(content), formats=["PNG"]), io.BytesIO()
    image.paste(random.randrange(256), (0, 0, random.randint(0, image.width), random.randint(0, image.height)))
    image = image.convert(random.choice(["1", "L", "LA", "P", "RGB", "RGBA", "I;16"]))
    image.resize(random.choice([image.size, image.size, (1, 1), (7, 300)])).save(file, "PNG")
    return file.getvalue()


def _in_zip(content, random):
    members = unzipped(content)
    name = random.choice(list(members))
    if random.random() < 0.15:
        members[_in_words(name.encode(), random).decode()] = members.pop(name)
    else:
        members[name] = _changed(members[name], random)
    return zipped(members)
