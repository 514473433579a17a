from django.urls import path

from annor_web.admin import pages

urlpatterns = [
    path("datasets", pages.datasets, name="datasets"),
    path("datasets/<int:pk>", pages.dataset, name="dataset"),
    path("bin", pages.bin_page, name="bin"),
    path("words", pages.words, name="words"),
    path("words/tree", pages.word_tree, name="tree"),
    path("jobs", pages.jobs, name="jobs"),
    path("quality", pages.quality, name="quality"),
]
