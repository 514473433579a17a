from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.routers import SimpleRouter

from annor_web.accounts import api as accounts
from annor_web.exchange import api as exchange
from annor_web.library import api as library

router = SimpleRouter(trailing_slash=False)
router.register("photos", library.PhotoViewSet, "api-photo")
router.register("imports", exchange.ImportViewSet, "api-import")
router.register("exports", exchange.ExportViewSet, "api-export")
router.register("users", accounts.UserViewSet, "api-user")
router.register("invitations", accounts.InvitationViewSet, "api-invitation")
router.register("tokens", accounts.TokenViewSet, "api-token")

schema = SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation)
docs = SpectacularSwaggerSplitView.as_view(template_name="api_docs.html", http_method_names=["get", "head"])
urlpatterns = [
    path("", include("annor_web.labelling.api.urls")),
    path("", include("annor_web.admin.api.urls")),
    *router.urls,
    path("photos/<int:pk>/tags/<path:word>", library.TagView.as_view()),
    path("words", library.WordsView.as_view()),
    path("me", accounts.MeView.as_view()),
    path("me/password", accounts.PasswordView.as_view()),
    path("", include("annor_web.tagging.urls")),
    path("", include("annor_web.search.urls")),
    path("schema", schema, name="schema"),
    path("docs", docs, name="api-docs"),
]
