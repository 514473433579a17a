"""Log lines that name the job which they come from."""

import logging
from contextvars import ContextVar

from annor_web.failures import is_outage, plain_message

current_job: ContextVar[object] = ContextVar("current_job", default=None)


class Plain(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        job = f"{current_job.get()}: " if current_job.get() else ""
        return f"{self.formatTime(record)} {record.levelname} [{record.process}] {job}{record.message}"

    def formatException(self, ei: "logging._SysExcInfoType") -> str:
        """A server that is down is no fault in the code, and would fill the log with tracebacks."""
        return (ei[1] and is_outage(ei[1]) and plain_message(ei[1])) or super().formatException(ei)
