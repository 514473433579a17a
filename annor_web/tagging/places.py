"""Where a photo's tags are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from PIL import Image

from annor_web.accounts.models import User
from annor_web.labelling import regions
from annor_web.library import files
from annor_web.library.access import teaching_datasets
from annor_web.library.labels import standing
from annor_web.library.models import Photo
from annor_web.tagging import generations
from annor_web.tagging.copies import find_copies
from annor_web.tagging.extras import PATCHES
from annor_web.tagging.knowledge import current_labels
from annor_web.tagging.parts import EMBEDDINGS, pixels_of
from annor_web.tagging.sightings import NO_MODEL, request_patches
from annor_web.tagging.suggestions import learner_for, tags_of
from annor_web.tagging.taggers import store_of, tagger
from annotation.labels import LabelSet
from annotation.methods.base import Suggestion
from annotation.places.localiser import Localiser, View, trace
from annotation.regions.answers import Answer
from annotation.regions.geometry import from_geojson, to_geojson
from annotation.regions.relations import among
from indexing.errors import AnnorError
from indexing.geometry import Geometry
from indexing.networks.dino import shared_dino
from indexing.networks.pretrained import SettingUpError, require
from indexing.networks.weights import WeightsError
from indexing.patch_index import cut
from indexing.photos.decode import Decoded, decode

# So many of a photo's tags are looked for, the surest first.
MAX_TAGS = 60
_MOST_COPIES, _SAME_LOOK = 20, 0.1


@dataclass(frozen=True)
class Place:
    """`drawn` says that it is the photo's own regions, not a prediction."""

    tag: str
    geometry: Geometry
    drawn: bool


@dataclass
class Places:
    """While `pending`, asking again will give a better answer."""

    results: list[Place] = field(default_factory=list)
    pending: bool = False
    notice: str = ""


@dataclass(frozen=True)
class Related:
    """`drawn` says that neither outline is a prediction."""

    tag: str
    other: str
    relations: list[str]
    drawn: bool


def places_of(photo: Photo, words: Sequence[str], learner: int | None) -> dict[str, Geometry]:
    """The predicted outline of each word that has one, in the photo's pixels.

    It owes nothing to the regions of the photo or of its copies. It waits for the network and for the teaching photos'
    patches, so the first call for a word is best made by a job.
    """
    without = _twins(photo, learner)
    with current_labels(learner) as labels:
        if not (teachers := _localiser().teachers(labels, words, without)):
            return {}
        scores = dict.fromkeys(words, 0.5)
        if EMBEDDINGS.has(photo):
            # The tagger leaves out the photo's own answers, but would copy a twin's.
            apart = [each for each in labels if each.answers.keys().isdisjoint({*without} - {photo.pk})]
            found = tagger().suggest(photo.pk, apart, top=len(words), vocabulary=words)
            scores |= {each.tag: each.score for each in found}
    # A tag that came with a region would give that region's answer away.
    outlined = set(regions.in_force().filter(photo=photo).values_list("word", flat=True))
    scores |= {word: 1.0 for word, label in standing(photo).items() if label.present and word in {*words} - outlined}
    view = _view(photo)
    PATCHES.provide(teachers)
    return _predict(view, scores, learner, without + _suspects(photo, teachers))


def tag_places(photo: Photo, viewer: User, method: str, doubtful: bool = True) -> Places:
    """For a person who is waiting: where the photo's tags and suggestions are, from the patches at hand."""
    found, learner = tags_of(photo, viewer, method), learner_for(photo, viewer)
    drawn = Answer([row.outline for row in regions.standing(photo)]).areas
    places = Places([Place(word, to_geojson(shape), drawn=True) for word, shape in drawn.items()])
    scores = {each.tag: each.score for each in (found.tags + (found.maybe if doubtful else []))[:MAX_TAGS]}
    with current_labels(learner) as labels:
        teachers = _localiser().teachers(labels, scores.keys() - drawn.keys(), [photo.pk])
    if not teachers:
        return places
    try:
        view = _view(photo)
    except WeightsError as error:
        waiting = isinstance(error, SettingUpError)
        return replace(places, pending=waiting, notice=str(error) if waiting or viewer.is_admin else NO_MODEL)
    except AnnorError as error:
        return replace(places, notice=str(error))
    coming, places.notice = request_patches(teachers)
    predicted = _predict(view, scores, learner, [photo.pk])
    places.results += [Place(word, shape, drawn=False) for word, shape in predicted.items() if word not in drawn]
    return replace(places, pending=bool(coming))


def tag_relations(photo: Photo, places: Places) -> list[Related]:
    """Among the first `MAX_TAGS` places. Each of the photo's own regions counts as an object apart."""
    drawn = {place.tag: place.drawn for place in places.results[:MAX_TAGS]}
    shapes = [(row.word, row.outline.shape) for row in regions.standing(photo) if row.word in drawn]
    shapes += [(place.tag, from_geojson(place.geometry)) for place in places.results[:MAX_TAGS] if not place.drawn]
    pairs = among(shapes, photo.width, photo.height)
    return [Related(tag, other, found, drawn[tag] and drawn[other]) for (tag, other), found in pairs.items()]


def with_places(photo: Decoded, tags: Sequence[Suggestion], labels: Sequence[LabelSet]) -> list[Suggestion]:
    """The tags of a file, each with its outline in pixels or with none."""
    scores, shapes = {each.tag: each.score for each in tags}, {}
    if teachers := _localiser().teachers(labels, scores):
        PATCHES.provide(teachers)
        shapes = _localiser().places(View.of(photo), scores, labels)
    return [replace(each, geometry=to_geojson(shapes[each.tag]) if each.tag in shapes else None) for each in tags]


def _predict(view: View, scores: Mapping[str, float], learner: int | None, without: list[int]) -> dict[str, Geometry]:
    with current_labels(learner) as labels:
        courses = _localiser().courses(view, scores, labels, without)
    # This is the slow part, and every other request for tags waits while the labels are held.
    return {word: to_geojson(shape) for word, shape in trace(view, scores, courses).items()}


def _localiser() -> Localiser:
    return Localiser(store_of(generations.serving()))


def _twins(photo: Photo, learner: int | None) -> list[int]:
    """The photo, the same file in other datasets, and edited copies, whose regions are its own in all but name."""
    datasets = teaching_datasets(learner)
    same = Photo.objects.filter(dataset__in=datasets, sha256=photo.sha256).values_list("pk", flat=True)
    copies = find_copies(photo.pk if photo.described else _pixels(photo), datasets, _MOST_COPIES)
    return [photo.pk, *same, *(each.photo.pk for each in copies)]


def _suspects(photo: Photo, teachers: list[int]) -> list[int]:
    """Those that look like the photo, and whose keypoints have not come yet to tell whether they are copies."""
    unchecked = list(Photo.objects.filter(pk__in=teachers, described=False).values_list("pk", flat=True))
    distances = _localiser().index.distances(cut(_pixels(photo)), unchecked) if unchecked else {}
    return [pk for pk, distance in distances.items() if distance < _SAME_LOOK]


def _pixels(photo: Photo) -> Image.Image:
    with files.decoding:
        return pixels_of(photo)


def _view(photo: Photo) -> View:
    require(shared_dino)
    return _stored_view(photo.key)


@lru_cache(maxsize=8)  # The page asks again after each correction.
def _stored_view(key: str) -> View:
    with files.open_file(Photo.with_bin.get(key=key)) as file, files.decoding:
        decoded = decode(file)
    return View.of(decoded)
