"""What the ANNOR methods share: the index and the search for candidates."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

from PIL import Image

from annotation.labels import LabelSet
from annotation.methods.annor.labelled import Labelled
from annotation.methods.base import Suggestion
from annotation.methods.verdicts import Verdict, choose
from indexing.features.description import Description
from indexing.photo_index import PhotoIndex
from indexing.stores.base import Store


class AnnorTagger(ABC):
    """Implements `Tagger` on local features, global ones, or both."""

    # How many candidates hashing proposes, and the number of labelled photos that are cheaper to read whole.
    shortlist: int
    exact_up_to: int

    def __init__(self, store: Store, *, use_local: bool, use_global: bool) -> None:
        self.index = PhotoIndex(store)
        self.use_local, self.use_global = use_local, use_global

    def add(self, images: Mapping[int, Image.Image]) -> None:
        self.index.add(images)

    def remove(self, photos: Collection[int]) -> None:
        self.index.remove(photos)

    def indexed(self) -> set[int]:
        return self.index.indexed()

    def suggest(
        self,
        photo: Image.Image | int,
        labels: Sequence[LabelSet],
        *,
        top: int | None = None,
        vocabulary: Sequence[str] | None = None,
    ) -> list[Suggestion]:
        if not any(labelled.present for labelled in labels):
            return []
        labelled = Labelled(labels, None if isinstance(photo, Image.Image) else photo)
        return choose(self._judge(photo, self.index.description(photo), labelled), top, vocabulary)

    @abstractmethod
    def _judge(self, photo: Image.Image | int, query: Description, labelled: Labelled) -> dict[str, Verdict]:
        """A verdict on each word that has any evidence."""

    def _candidates(self, query: Description, tables: Sequence[str], labelled: Labelled) -> list[int]:
        every = labelled.all_if_at_most(self.exact_up_to)
        return self.index.candidates(query, tables, labelled.among, self.shortlist) if every is None else every
