"""The one place that turns errors into API responses. Each has a `detail` that can be shown as it is."""

from typing import Any

from django.core.exceptions import ValidationError as InvalidError
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annor_web.failures import ForbiddenError, UnconfirmedError, is_disk_full, is_outage
from annor_web.library.models import Dataset, Photo
from indexing.errors import AnnorError
from indexing.networks.weights import WeightsError
from indexing.stores.base import StoreError


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if is_disk_full(error) or is_outage(error):
        return None  # The middleware answers, as it does for pages.
    if isinstance(error, UnconfirmedError):
        return Response({"detail": str(error)}, 409)
    if isinstance(error, AnnorError):
        unavailable = isinstance(error, StoreError | WeightsError)
        status = 403 if isinstance(error, ForbiddenError) else 503 if unavailable else 400
        return Response({"detail": str(error)}, status)
    if isinstance(error, Dataset.DoesNotExist | Photo.DoesNotExist):
        return Response({"detail": "It has just been deleted."}, 404)
    if isinstance(error, InvalidError):
        return Response({"detail": " ".join(error.messages)}, 400)
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        return Response({"detail": in_words(error), "fields": error.detail}, 400)
    return exception_handler(exceptions.NotFound() if isinstance(error, Http404) else error, context)


def in_words(error: exceptions.ValidationError) -> str:
    fields = error.detail if isinstance(error.detail, dict) else {"error": error.detail}
    return " ".join(f"{field}: {_first(problems)}" for field, problems in fields.items())


def _first(problems: Any) -> Any:
    """A field's problems come as a list or, for a field that is itself a list, by position."""
    if isinstance(problems, dict):
        problems = list(problems.values())
    return _first(problems[0]) if isinstance(problems, list) else problems
