"""The root of every failure that a person can act on."""


class AnnorError(Exception):
    """Its message is plain enough to show as it is, without a traceback."""
