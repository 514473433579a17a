from django.urls import path

from annor_web.labelling import admin_pages, worker_pages

urlpatterns = [
    path("campaigns", admin_pages.campaigns, name="campaigns"),
    path("campaigns/new", admin_pages.settings, name="campaign-new"),
    path("campaigns/<int:pk>", admin_pages.campaign, name="campaign"),
    path("campaigns/<int:pk>/settings", admin_pages.settings, name="campaign-settings"),
    path("campaigns/<int:pk>/review", admin_pages.review_page, name="campaign-review"),
    path("tasks/<int:pk>/edit", admin_pages.edit_task, name="task-edit"),
    path("work", worker_pages.own_campaigns, name="own-campaigns"),
    path("work/<int:pk>", worker_pages.work, name="work"),
    path("work/join/<str:secret>", worker_pages.join, name="campaign-join"),
    path("photos/<int:pk>/draw", worker_pages.draw, name="draw"),
]
