"""Pascal VOC: an XML file of boxes for each photo, and perhaps masks. An object's `<polygon>` is its exact outline."""

import math
from collections.abc import Iterable

import shapely

from annotation.formats import figures
from annotation.formats.figures import Figure
from annotation.formats.label_file import SUGGESTED, LabelFile, frame_of
from annotation.formats.markup import Element, escape
from annotation.formats.reading import Reading
from annotation.formats.records import FormatError, PhotoRecord, RegionRecord
from annotation.formats.rings import one_ring
from annotation.formats.voc_masks import Masks, mask_files, read_masks, write_label_map, write_masks
from annotation.formats.writing import Export, size_of, stem_of
from annotation.regions.geometry import iou

_SAME_OBJECT = 0.5


def read_voc(file: LabelFile) -> bool:
    if not file.mentions("<annotation>", "<annotation ") or file.xml.tag != "annotation":
        return False
    root = file.xml
    if root.find("imagesize") is not None:  # MIT's LabelMe, which has the same root.
        return False
    beside = mask_files(file)
    file.reading.nearest("", _claim_image_sets)
    if not (photo := file.own_photo((root.findtext("filename") or "").strip())):
        return True
    frame = frame_of(root.findtext("size/width"), root.findtext("size/height"))
    # The challenge's own files count pixels from 1. Labelling tools give the edges.
    shift = 1 if "VOC20" in (root.findtext("source/database") or "") else 0
    objects = root.findall("object")
    masks = Masks()
    if root.find("object/polygon") is None:
        with file.at(photo, "its masks"):
            masks = read_masks(file, *beside, [each.findtext("name") or "" for each in objects])
    for element in objects:
        with file.at(photo, f"line {element.sourceline}"):
            values = {child.tag: child for child in element}
            if SUGGESTED in values:
                file.leave_out("suggestion")
                continue
            word, figure = file.tag(values["name"].text), _figure(values, shift)
            if not _has_mask(word, figure, masks):
                file.draw(word, figure, frame)
    masks.draw(file, photo)
    return True


def read_voc_mask(file: LabelFile) -> bool:
    """For masks with no XML file."""
    classes, objects = mask_files(file)
    if objects and not classes:
        raise FormatError(f"{file.name}: no XML file or class mask says what its objects are.")
    if not classes:
        return False
    if photo := file.own_photo():
        masks = Masks()
        with file.at(photo, "its pixels"):
            masks = read_masks(file, classes, objects, [])
        masks.draw(file, photo)
    return True


def write_voc(photos: Iterable[PhotoRecord], export: Export) -> None:
    classes: dict[str, int] = {}
    stems, segmented = [], []
    for photo in photos:
        name, (width, height) = photo.name.removeprefix("JPEGImages/"), size_of(photo)
        stem = stem_of(photo).removeprefix("JPEGImages/")
        # People's come first, so that the nth object is n in the mask.
        regions = sorted(photo.regions, key=lambda region: region.score is not None)
        has_masks = write_masks([each.outline for each in regions if each.score is None], photo, stem, classes, export)
        stems.append(stem)
        segmented += [stem] if has_masks else []
        export.save(
            f"Annotations/{stem}.xml",
            f"<annotation>\n  <folder>JPEGImages</folder>\n  <filename>{escape(name)}</filename>\n"
            f"  <size><width>{width}</width><height>{height}</height><depth>3</depth></size>\n"
            f"  <segmented>{int(has_masks)}</segmented>\n{''.join(map(_object, regions))}</annotation>\n",
        )
    export.save("ImageSets/Main/default.txt", "".join(f"{stem}\n" for stem in stems))
    export.save("ImageSets/Segmentation/default.txt", "".join(f"{stem}\n" for stem in segmented))
    write_label_map(classes, export)


def _claim_image_sets(reading: Reading, _: list[str]) -> bool:
    """The lists of splits belong to the format, so they are not reported as passed over."""
    reading.used.update(name for name in reading.files if "/ImageSets/" in f"/{name}")
    return True


def _figure(values: dict[str, Element], shift: int) -> Figure:
    if len(values.get("polygon", ())):  # As Roboflow writes it: <x1>, <y1>, <x2> and so on.
        return figures.polygon([child.text for child in values["polygon"]])
    corners = {child.tag: child.text for child in values["bndbox"]}
    x0, y0, x1, y1 = (float(corners[key]) for key in ("xmin", "ymin", "xmax", "ymax"))
    # CVAT writes a turned box as an upright one, and its angle.
    angles = (each.findtext("value") for each in values.get("attributes", ()) if each.findtext("name") == "rotation")
    return figures.box(x0 - shift, y0 - shift, x1, y1, float(next(angles, 0) or 0))


def _has_mask(word: str, box: Figure, masks: Masks) -> bool:
    """Whether a mask shows the same object as this box. Each mask stands for one box."""
    if not (candidates := masks.unclaimed.get(word)):
        return False
    bounds = shapely.multipoints(list(zip(box.rings[0][::2], box.rings[0][1::2], strict=True))).envelope
    overlaps = [iou(bounds, envelope) for envelope in candidates]
    if max(overlaps) < _SAME_OBJECT:
        return False
    del candidates[overlaps.index(max(overlaps))]
    return True


def _object(region: RegionRecord) -> str:
    outline, more = region.outline, ""
    x0, y0, x1, y1 = outline.shape.bounds
    if outline.box:  # Many readers take only whole numbers, so write those as such.
        corners = [int(each) if each.is_integer() else each for each in (x0, y0, x1, y1)]
    else:
        corners = [math.floor(x0), math.floor(y0), math.ceil(x1), math.ceil(y1)]
        points = enumerate(one_ring(outline.shape).tolist(), 1)
        more = f"<polygon>{''.join([f'<x{n}>{x}</x{n}><y{n}>{y}</y{n}>' for n, (x, y) in points])}</polygon>"
    if region.score is not None:
        more += f"<{SUGGESTED}>{region.score:.3f}</{SUGGESTED}>"
    box = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format(*corners)
    return (
        f"  <object><name>{escape(outline.word)}</name><pose>Unspecified</pose><truncated>0</truncated>"
        f"<difficult>0</difficult><bndbox>{box}</bndbox>{more}</object>\n"
    )
