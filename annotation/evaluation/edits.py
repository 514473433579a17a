"""The eleven edits that the ANNOR paper hides among other photos."""

from collections.abc import Callable

from PIL import Image, ImageEnhance, ImageFilter

_SEPIA = (0.393, 0.769, 0.189, 0, 0.349, 0.686, 0.168, 0, 0.272, 0.534, 0.131, 0)


def _centre(image: Image.Image) -> Image.Image:
    left, top = round(0.15 * image.width), round(0.15 * image.height)
    return image.crop((left, top, image.width - left, image.height - top))


EDITS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "contrast": lambda image: ImageEnhance.Contrast(image).enhance(1.5),
    "sepia": lambda image: image.convert("RGB", _SEPIA),
    "crop": _centre,
    "rotation": lambda image: image.rotate(30, Image.Resampling.BICUBIC),
    "half size": lambda image: image.reduce(2),
    "emboss": lambda image: image.filter(ImageFilter.EMBOSS),
    "sharpen": lambda image: image.filter(ImageFilter.SHARPEN),
    "median": lambda image: image.filter(ImageFilter.MedianFilter(3)),
    "blur": lambda image: image.filter(ImageFilter.GaussianBlur(1.5)),
    "saturation": lambda image: ImageEnhance.Color(image).enhance(1.7),
    "brightness": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
}
