from typing import Any

from drf_spectacular.generators import SchemaGenerator


class Once(SchemaGenerator):
    """The schema is the same for everyone, anyone may ask for it, and it takes a tenth of a second to work out."""

    _made: dict[str, Any] | None = None

    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        Once._made = Once._made or super().get_schema(public=True)
        return Once._made
