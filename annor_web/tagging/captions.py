"""The words of each dataset's titles and captions, read when a method first asks for them."""

import threading

from annor_web.library import changes
from annor_web.library.models import Dataset
from annotation.labels import LabelSet


class Captions:
    """Whoever holds it keeps `dataset` current."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self._revision, self._words, self._lock = dataset, 0, LabelSet(), threading.Lock()

    def __call__(self) -> LabelSet:
        from annotation.lexicon.captions import caption_words

        with self._lock:
            if self._revision != self.dataset.revision:
                left, changed = changes.since(self.dataset, self._revision)
                texts = changed.exclude(title="", caption="").order_by("pk").values_list("pk", "title", "caption")
                stale = {*left, *changed.values_list("pk", flat=True)} if self._words.answers else set()
                for photo in stale & self._words.answers.keys():
                    self._words.set(photo, {})
                for photo, title, caption in texts.iterator():
                    self._words.set(photo, dict.fromkeys(caption_words(f"{title}. {caption}"), True))
                self._revision = self.dataset.revision
        return self._words
