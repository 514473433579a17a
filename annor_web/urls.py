"""The pages. All need a signed-in user unless they say otherwise."""

from django.contrib.auth import views as auth
from django.urls import include, path

from annor_web import views
from annor_web.accounts import views as accounts
from annor_web.library import views as library
from annor_web.search import views as search

urlpatterns = [
    path("", library.library, name="library"),
    path("photos/<int:pk>", library.photo, name="photo"),
    path("photos/<int:pk>/methods", library.methods, name="methods"),
    path("search", search.search, name="search"),
    path("review", search.review, name="review"),
    path("login", accounts.LoginView.as_view(), name="login"),
    path("logout", auth.LogoutView.as_view(), name="logout"),
    path("join/<str:secret>", accounts.join, name="join"),
    path("account", accounts.account, name="account"),
    path("people", accounts.people, name="people"),
    path("", include("annor_web.admin.urls")),
    path("", include("annor_web.labelling.urls")),
    path("", include("annor_web.exchange.urls")),
    path("healthz", views.health),
    path("readyz", views.readiness),
    path("api/v1/", include("annor_web.api.urls")),
]
handler400 = views.bad_request
handler404 = views.not_found
handler500 = views.server_error
