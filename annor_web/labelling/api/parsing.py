"""Workers are strangers, so their requests are measured before they are read."""

import io
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import JSONParser

MAX_BYTES = 2_000_000


class TooLargeError(APIException):
    status_code = 413
    default_detail = f"The request is over the limit of {MAX_BYTES // 10**6} MB."


class BoundedJson(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        if len(body := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise TooLargeError
        try:
            return super().parse(io.BytesIO(body), media_type, parser_context)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None
