"""What an import would bring."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from annor_web.exchange.importing.opening import Opened
from annor_web.exchange.importing.sources import Sources
from annor_web.library.datasets import find_shared
from annotation.formats.records import Details


def preview(opened: Opened) -> dict[str, Any]:
    """No photo is decoded for it, so a damaged one, or a region that does not fit, shows only in the import."""
    found, dataset = opened.collection, find_shared(opened.dataset)
    words = Counter(word for photo in found.photos for word in photo.keywords)
    sources = Sources(found, dataset, labels_only=bool(opened.known))
    return {
        "dataset": dataset.name if dataset else opened.dataset,
        "in_dataset": dataset.photos.count() if dataset else 0,
        "photos": len(found.photos),
        "labels_only": bool(opened.known),
        "labelled": sum(bool(photo.keywords) for photo in found.photos),
        "with_details": sum(photo.details != Details() for photo in found.photos),
        "regions": sum(len(photo.regions) for photo in found.photos),
        "formats": dict(Counter(found.formats.values())),
        "shapes": dict(found.shapes),
        "unsupported": dict(found.unsupported),
        "words": [{"tag": word, "photos": count} for word, count in words.most_common()],
        "replaces": sources.replacing,
        "namesakes": sources.namesakes,
        "legacy_name": opened.legacy_name,
        "missing": found.missing,
        "skipped": [asdict(each) for each in found.skipped],
        "passed_over": found.passed_over,
    }
