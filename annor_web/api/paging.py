from typing import Any

from rest_framework.pagination import CursorPagination
from rest_framework.response import Response


class Paging(CursorPagination):
    """Newest first, as `{results, next}`. A cursor costs the same on any page, and uploads do not shift it."""

    ordering = "-id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 500

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        paged = super().get_paginated_response_schema(schema)
        del paged["properties"]["previous"]
        return paged
