from django.urls import path

from annor_web.tagging import api

urlpatterns = [
    path("status", api.StatusView.as_view()),
    path("status/retry", api.RetryView.as_view()),
]
