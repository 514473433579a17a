from django.urls import path
from rest_framework.routers import SimpleRouter

from annor_web.labelling.api import campaigns, outlines, regions, review, work
from annor_web.labelling.api.fields import ID

router = SimpleRouter(trailing_slash=False)
router.register("campaigns", campaigns.CampaignViewSet, "api-campaign")
router.register(f"campaigns/(?P<campaign>{ID})/links", campaigns.LinkViewSet, "api-link")
router.register(f"campaigns/(?P<campaign>{ID})/workers", campaigns.WorkerViewSet, "api-worker")
router.register(f"campaigns/(?P<campaign>{ID})/tasks", review.QueueViewSet, "api-queue")
router.register("tasks", review.TaskViewSet, "api-task")
router.register("assignments", review.SendBackViewSet, "api-assignment")

urlpatterns = [
    path("campaigns/<int:pk>/next", work.NextView.as_view()),
    path("campaigns/<int:pk>/me", work.MeView.as_view()),
    path("campaigns/<int:pk>/consent", work.ConsentView.as_view()),
    path("assignments/<int:pk>", work.AssignmentView.as_view()),
    path("assignments/<int:pk>/photo", work.PhotoView.as_view()),
    path("assignments/<int:pk>/draft", work.DraftView.as_view()),
    path("assignments/<int:pk>/submit", work.SubmitView.as_view()),
    path("assignments/<int:pk>/skip", work.SkipView.as_view()),
    path("photos/<int:pk>/regions", regions.RegionsView.as_view()),
    path("photos/<int:pk>/close-up", outlines.CloseUpView.as_view()),
    path("photos/<int:pk>/outline", outlines.OutlineView.as_view()),
    path("photos/<int:pk>/outline/prepare", outlines.PrepareView.as_view()),
    *router.urls,
]
