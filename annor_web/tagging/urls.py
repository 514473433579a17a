from django.urls import path

from annor_web.tagging import api, comparison_api, places_api

urlpatterns = [
    path("status", api.StatusView.as_view()),
    path("status/retry", api.RetryView.as_view()),
    path("photos/<int:pk>/copies", api.CopiesOfPhotoView.as_view()),
    path("photos/<int:pk>/places", places_api.PlacesView.as_view()),
    path("photos/<int:pk>/relations", places_api.RelationsView.as_view()),
    path("photos/<int:pk>/suggestions", comparison_api.SuggestionsView.as_view()),
    path("search/copies", api.CopiesOfFileView.as_view()),
]
