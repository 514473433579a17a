from django.urls import path

from annor_web.search import api

urlpatterns = [
    path("search", api.SearchView.as_view()),
    path("search/related", api.RelatedView.as_view()),
    path("review", api.ReviewView.as_view()),
    path("labels", api.LabelsView.as_view()),
    path("labels/undo", api.UndoView.as_view()),
]
