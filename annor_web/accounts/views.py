from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annor_web.accounts import invitations
from annor_web.accounts.models import Role, User
from annor_web.accounts.permissions import admins_only
from annor_web.api.requests import user_of
from indexing.errors import AnnorError


class LoginView(views.LoginView):
    template_name = "accounts/login.html"
    redirect_authenticated_user = True

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs, set_up=invitations.admin_can_sign_in())


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find(secret)
    if invitation is None:
        return render(request, "accounts/expired.html", status=404)
    name, problems = request.POST.get("name", ""), []
    if request.method == "POST":
        try:
            user = invitations.accept(invitation, name, request.POST.get("password", ""))
        except ValidationError as error:
            problems = error.messages
        except AnnorError as error:
            problems = [str(error)]
        else:
            auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
            return redirect("library")
    context = {"invitation": invitation, "name": name, "problems": problems}
    return render(request, "accounts/join.html", context, status=400 if problems else 200)


def account(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/account.html", {"tokens": user_of(request).tokens.order_by("-id")})


@admins_only
def people(request: HttpRequest) -> HttpResponse:
    context = {
        # A crowd platform's workers come by the hundred, and are on their campaign's page.
        "people": User.objects.exclude(participations__platform_id__gt="", role=Role.WORKER).order_by("key"),
        "invitations": invitations.open_invitations().select_related("user", "inviter").order_by("-id"),
        "roles": Role.values,
        "local": urlsplit(settings.SITE_URL or request.build_absolute_uri()).hostname
        in ("localhost", "127.0.0.1", "::1"),
    }
    return render(request, "accounts/people.html", context)
