from django.db import models
from django.utils import timezone


class State(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.WAITING, State.RUNNING)
GIVEN_UP = (State.FAILED, State.CANCELLED)


class Job(models.Model):
    """`subject` is the id of what it works on. Jobs with a lower `priority` go first."""

    kind = models.CharField(max_length=30)
    subject = models.BigIntegerField(default=0)
    # What else it was asked, and what it has to show so far.
    given = models.JSONField(null=True)
    result = models.JSONField(null=True)
    priority = models.IntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.IntegerField(default=0)
    # Attempts that do not count: those before an admin's retry, and those ended by a shutdown.
    forgiven = models.IntegerField(default=0)
    holder = models.CharField(max_length=300, default="")
    lease_until = models.DateTimeField(null=True)
    error = models.TextField(default="")
    # Progress: the current step, and how far it is.
    step = models.CharField(max_length=30, default="")
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    # When this attempt first reported the step, and how far it was then.
    paced = models.DateTimeField(null=True)
    paced_from = models.BigIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "kind", "priority", "id"]),
            models.Index(fields=["kind", "subject"]),
            models.Index(fields=["state", "kind", "finished"]),
        ]

    def __str__(self) -> str:
        return f"job {self.pk} ({self.kind} {self.subject})"

    @property
    def seconds_left(self) -> float | None:
        """Of the current step, at its pace so far."""
        if self.state != State.RUNNING or self.paced is None or not self.paced_from < self.done <= self.total:
            return None
        return (timezone.now() - self.paced).total_seconds() * (self.total - self.done) / (self.done - self.paced_from)
