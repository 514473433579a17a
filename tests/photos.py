"""Photos for tests, all made from scikit-image's samples."""

import io

from PIL import Image

from indexing.photos.samples import sample_path

SAMPLES = {
    "cat": "chelsea.png",
    "coffee": "coffee.png",
    "astronaut": "astronaut.png",
    "rocket": "rocket.jpg",
    "motorcycle": "motorcycle_left.png",
}


def image(subject, shot=0):
    """Each `shot` is another framing of the same subject."""
    whole = Image.open(sample_path(SAMPLES[subject])).convert("RGB")
    framed = whole.crop((shot * 7, shot * 3, whole.width - shot % 3 * 11, whole.height - shot % 2 * 13))
    return framed.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if shot % 2 else framed


def encode(picture, kind="JPEG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def jpeg(subject, shot=0):
    return encode(image(subject, shot), quality=90)


def write_folder(folder, keywords, shots=(0,)):
    """Photos of each subject in `keywords`, and their keywords.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["file,keywords"]
    for subject, words in keywords.items():
        for shot in shots:
            (folder / f"{subject}{shot}.jpg").write_bytes(jpeg(subject, shot))
            rows.append(f"{subject}{shot}.jpg,{words}")
    (folder / "keywords.csv").write_text("\n".join(rows), "utf-8")
    return folder
