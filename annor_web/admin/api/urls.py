from django.urls import path
from rest_framework.routers import SimpleRouter

from annor_web.admin.api import bin, datasets, tree, upkeep, words
from annor_web.jobs import api as jobs

router = SimpleRouter(trailing_slash=False)
router.register("datasets", datasets.DatasetViewSet, "api-dataset")
router.register("jobs", jobs.JobViewSet, "api-job")
router.register("queues", jobs.QueueViewSet, "api-queue")

urlpatterns = [
    *router.urls,
    path("bin", bin.BinView.as_view()),
    path("bin/datasets", bin.DatasetsView.as_view()),
    path("bin/restore", bin.RestoreView.as_view()),
    path("bin/restore-all", bin.RestoreAllView.as_view()),
    path("bin/erase", bin.EraseView.as_view()),
    path("bin/photos/<int:pk>/thumbnail", bin.ThumbnailView.as_view(), name="api-bin-thumbnail"),
    path("vocabulary", words.VocabularyView.as_view()),
    path("vocabulary/rename", words.RenameView.as_view()),
    path("vocabulary/aliases", words.AliasesView.as_view()),
    path("vocabulary/aliases/<path:alias>", words.AliasView.as_view()),
    path("vocabulary/hidden/<path:word>", words.HiddenView.as_view()),
    path("vocabulary/tree", tree.TreeView.as_view()),
    path("vocabulary/senses/<path:word>", tree.SenseView.as_view()),
    path("vocabulary/parents/<path:word>", tree.ParentView.as_view()),
    path("reindex", upkeep.ReindexView.as_view()),
    path("quality", upkeep.QualityView.as_view()),
]
