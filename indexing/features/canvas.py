"""What a photo's summaries and its visterms' vectors are both made from."""

from PIL import Image

from indexing.features.texture import dense_sift
from indexing.features.tiles import canonical


class Canvas:
    def __init__(self, image: Image.Image) -> None:
        self.pixels = canonical(image)
        self.dense = dense_sift(self.pixels)
