from django.urls import URLResolver, get_resolver


def routes(patterns=None, prefix="/"):
    """Every route of the site and the API, as its pattern is written."""
    for each in patterns or get_resolver().url_patterns:
        path = prefix + str(each.pattern).strip("^$")
        yield from routes(each.url_patterns, path) if isinstance(each, URLResolver) else [path]
