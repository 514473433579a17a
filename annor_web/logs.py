"""Log lines that name the job which they come from, and hold no secret."""

import logging
import re
from contextvars import ContextVar

from django.core.exceptions import SuspiciousOperation

from annor_web.failures import is_outage, plain_message

current_job: ContextVar[object] = ContextVar("current_job", default=None)
# Django logs the path of a request that fails, and a link to join by is as good as a password.
_LINK = re.compile(r"(?<=/join/)\S+")


class Plain(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        job = f"{current_job.get()}: " if current_job.get() else ""
        message = _LINK.sub("…", record.message)
        return f"{self.formatTime(record)} {record.levelname} [{record.process}] {job}{message}"

    def formatException(self, ei: "logging._SysExcInfoType") -> str:
        """Neither an outage nor a bad request is a fault in the code, and they would fill the log with tracebacks."""
        if isinstance(ei[1], SuspiciousOperation):
            return ""
        return (ei[1] and is_outage(ei[1]) and plain_message(ei[1])) or super().formatException(ei)
