import io

from annotation.annotator import Annotator
from tests.photos import jpeg


def test_the_library_searches_what_it_has_learned(network):
    annotator = Annotator()
    example = annotator.learn(io.BytesIO(jpeg("cat")), present="quorvex")
    twin, coffee = (annotator.learn(io.BytesIO(jpeg(*each))) for each in (("cat", 1), ("coffee", 0)))
    assert [hit.photo for hit in annotator.search("quorvex")] == [example, twin]
    assert [hit.photo for hit in annotator.search(like=io.BytesIO(jpeg("coffee", 1)))] == [coffee]
