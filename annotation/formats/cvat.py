"""CVAT for images 1.1: one XML file. Shapes with the same label and `group_id` are one object."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial

import shapely

from annotation.formats import figures
from annotation.formats.figures import Figure
from annotation.formats.label_file import SUGGESTED, LabelFile, frame_of
from annotation.formats.markup import Element, escape, stream_xml
from annotation.formats.records import FormatError, PhotoRecord
from annotation.formats.rings import part_rings
from annotation.formats.rle import read_rle
from annotation.formats.writing import Export, size_of

_SCORE = (
    f"<attributes><attribute><name>{SUGGESTED}</name><mutable>False</mutable><input_type>text</input_type>"
    "<default_value></default_value><values></values></attribute></attributes>"
)


def read_cvat(file: LabelFile) -> bool:
    if not file.mentions("<annotations"):
        return False
    # Read twice, for the names and then for the shapes, since the whole tree would take ten times the file's size.
    children = partial(stream_xml, file.text, file.name, "annotations")
    listed = [(each.tag, each.get("name", "").strip()) for each in children("version", "meta", "image", "track")]
    if not listed:
        return False
    names = [name for tag, name in listed if tag == "image"]
    if not names and any(tag == "track" for tag, _ in listed):
        raise FormatError(f"{file.name} holds a video's tracks. Export it as “CVAT for images”.")
    # A project's export keeps each subset's photos in a folder of its own.
    finder, folder = file.reading.finder, f"{file.name.rpartition('/')[0]}/images".lstrip("/")
    matches = file.find_all(names)
    for image, name in zip(children("image"), names, strict=True):
        in_subset = finder.at(f"{folder}/{image.get('subset')}/{name}") or finder.at(f"{folder}/{name}")
        if photo := file.photo(name, in_subset or matches[name], f"line {image.sourceline}"):
            frame = frame_of(image.get("width"), image.get("height"))
            for shape in image:
                with file.at(photo, f"line {shape.sourceline}"):
                    _read_shape(file, shape, frame)
        file.reading.build_regions()
    return True


def write_cvat(photos: Iterable[PhotoRecord], export: Export) -> None:
    words: dict[str, None] = {}
    count = 0
    # The list of labels comes first in the file, and is known last.
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=export.folder) as images:
        for photo in photos:
            width, height = size_of(photo)
            words |= dict.fromkeys([*photo.keywords, *photo.suggestions, *(r.outline.word for r in photo.regions)])
            images.write(f'  <image id="{count}" name="{escape(photo.name)}" width="{width}" height="{height}">\n')
            images.write("".join(_elements(photo)) + "  </image>\n")
            count += 1
        labels = "".join(f"    <label><name>{escape(word)}</name><type>any</type>{_SCORE}</label>\n" for word in words)
        with export.path("annotations.xml").open("w", encoding="utf-8") as out:
            out.write('<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n')
            out.write(f"  <meta><task><name>Annor</name><size>{count}</size><mode>annotation</mode><labels>\n")
            out.write(f"{labels}  </labels></task></meta>\n")
            images.seek(0)
            shutil.copyfileobj(images, out)
            out.write("</annotations>\n")


def _read_shape(file: LabelFile, shape: Element, frame: tuple[int, int] | None) -> None:
    # CVAT gives every shape each attribute of its label, so only one with a value is a mark.
    if len(shape) and any(each.get("name") == SUGGESTED and (each.text or "").strip() for each in shape):
        file.leave_out("suggestion")
        return
    word = file.tag(shape.get("label"))
    if shape.tag != "tag":
        group = shape.get("group_id", "0")
        file.draw(word, _figure(shape), frame, None if group in ("", "0") else group)


def _figure(shape: Element) -> Figure:
    kind, values = shape.tag, shape.attrib
    if kind == "polygon":
        return figures.polygon(values["points"].replace(";", " ").replace(",", " ").split())
    degrees = float(values.get("rotation") or 0)
    if kind == "box":
        x0, y0, x1, y1 = (float(values[key]) for key in ("xtl", "ytl", "xbr", "ybr"))
        return figures.box(x0, y0, x1, y1, degrees)
    if kind == "ellipse":
        x, y, x_radius, y_radius = (float(values[key]) for key in ("cx", "cy", "rx", "ry"))
        return figures.ellipse(x, y, x_radius, y_radius, degrees)
    if kind != "mask":
        return Figure(str(kind))
    left, top, width, height = (int(float(values[key])) for key in ("left", "top", "width", "height"))
    # Its runs go along the rows, where COCO's go down the columns.
    swapped = read_rle([int(run) for run in values["rle"].split(",")], height, width)
    return Figure("mask", shape=shapely.transform(swapped, lambda points: points[:, ::-1] + (left, top)))


def _elements(photo: PhotoRecord) -> Iterator[str]:
    for number, region in enumerate(photo.regions, 1):
        word, shape = region.outline.word, region.outline.shape
        if region.outline.box:
            corners = 'xtl="{}" ytl="{}" xbr="{}" ybr="{}"'.format(*shape.bounds)
            yield _element("box", word, region.score, f' occluded="0" {corners} z_order="0"')
            continue
        rings = part_rings(shape)
        group = f' group_id="{number}"' if len(rings) > 1 else ""
        for ring in rings:
            points = ";".join([f"{x},{y}" for x, y in ring.tolist()])
            yield _element("polygon", word, region.score, f' occluded="0" points="{points}" z_order="0"{group}')
    yield from (_element("tag", word, None) for word in photo.undrawn)
    yield from (_element("tag", word, score) for word, score in photo.suggestions.items())


def _element(kind: str, word: str, score: float | None, more: str = "") -> str:
    start = f'    <{kind} label="{escape(word)}" source="{"manual" if score is None else "auto"}"{more}'
    mark = f'<attribute name="{SUGGESTED}">{score:.3f}</attribute>' if score is not None else ""
    return f"{start}>{mark}</{kind}>\n"
