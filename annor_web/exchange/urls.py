from django.urls import path

from annor_web.exchange import views

urlpatterns = [
    path("exchange", views.exchange, name="exchange"),
    path("exchange/imports/<int:pk>", views.one_import, name="import"),
    path("export", views.export, name="export"),
]
