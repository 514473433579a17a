from rest_framework.exceptions import APIException


class ConflictError(APIException):
    """The thing has changed since the caller last saw it."""

    status_code = 409
