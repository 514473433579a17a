"""Bit depth, transparency and colour profiles."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms


def to_eight_bits(image: Image.Image) -> Image.Image:
    """Give the image in mode L, LA, RGB, RGBA or CMYK, whose channels can be averaged."""
    if image.mode.startswith(("I", "F")):
        return _scale_grey(image)
    grey = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        mode = "LA" if grey else "RGBA"
    else:
        mode = "L" if grey else "CMYK" if image.mode == "CMYK" else "RGB"
    return image if image.mode == mode else image.convert(mode)


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert the result of `to_eight_bits` to sRGB, with transparent parts on white."""
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    transform = _transform(profile, image.mode) if profile else None
    image = transform.apply(image) if transform else image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image


def _scale_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep grey at 255, which turns a 16-bit scan white."""
    values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
    low, high = min(float(values.min()), 0), float(values.max())
    if image.mode == "F":
        high = max(high, 1)
    elif 2**12 <= high < 2**16:  # Less is a sensor of 12 bits or fewer, and would come out black.
        high = 2**16 - 1
    values -= low
    values *= 255 / max(high - low, 1)
    return Image.fromarray(values.round(out=values).astype(np.uint8))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a damaged profile, or one for another colour space, which browsers ignore too."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        # Without its one-pixel cache, a transform can be shared between threads.
        flags = ImageCms.Flags.NOCACHE
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=flags)
    except (OSError, ImageCms.PyCMSError):
        return None
