"""Sample photos for a first look."""

from annor_web.exchange.importing.photos import import_photos
from annor_web.library.models import Dataset
from annotation.formats.records import Collection, PhotoRecord
from indexing.photos.samples import sample_path

NOTE = "Sample photos from scikit-image, with model-labelled keywords. Nothing here teaches the tagger."
KEYWORDS = {
    "grass.png": "grass, texture",
    "brick.png": "bricks, texture",
    "moon.png": "moon, craters",
    "page.png": "page, text",
    "coins.png": "coins",
    "hubble_deep_field.jpg": "galaxies, space",
    "camera.png": "photographer, tripod",
    "rocket.jpg": "rocket, launch pad",
    "motorcycle_left.png": "motorcycle, garage",
    "astronaut.png": "astronaut, flag",
    "coffee.png": "coffee, spoon",
    "chelsea.png": "cat",
}


def load_demo() -> None:
    """The server's workers tag the photos, once the model is there."""
    dataset, _ = Dataset.objects.get_or_create(
        owner=None, name="Demo photos", defaults={"note": NOTE, "teaches": False}
    )
    photos = [PhotoRecord(sample_path(name), name, keywords.split(", ")) for name, keywords in KEYWORDS.items()]
    import_photos(Collection(photos), dataset, complete=False, parts=[])
