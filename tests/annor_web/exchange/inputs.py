"""Files to import, and what an import has left."""

import io
import json
import zipfile

from PIL import ExifTags, Image

from annor_web.library.labels import in_force
from tests.photos import encode, image

XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag><rdf:li>Whiskers</rdf:li></rdf:Bag></dc:subject>
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">&lt;b&gt;Chelsea</rdf:li></rdf:Alt></dc:title>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def described():
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2019:06:01 23:30:00"
    return encode(image("cat"), xmp=XMP, exif=exif)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def coco(*words, name="cat.jpg"):
    return json.dumps(
        {
            "images": [{"id": 1, "file_name": name}],
            "categories": [{"id": number, "name": word} for number, word in enumerate(words)],
            "annotations": [{"image_id": 1, "category_id": n, "bbox": [5, 5, 20, 20]} for n in range(len(words))],
        }
    )


def tags():
    return sorted(set(in_force().filter(present=True).values_list("photo__name", "word")))


def stored(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
