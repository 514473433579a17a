from django.db import models


class State(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


UNFINISHED = (State.WAITING, State.RUNNING)


class Job(models.Model):
    """`subject` is the id of what it works on. Jobs with a lower `priority` go first."""

    kind = models.CharField(max_length=30)
    subject = models.BigIntegerField(default=0)
    priority = models.IntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.IntegerField(default=0)
    holder = models.CharField(max_length=300, default="")
    lease_until = models.DateTimeField(null=True)
    error = models.TextField(default="")
    # Progress: the current step, and how far it is.
    step = models.CharField(max_length=30, default="")
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "kind", "priority", "id"]),
            models.Index(fields=["kind", "subject"]),
        ]

    def __str__(self) -> str:
        return f"job {self.pk} ({self.kind} {self.subject})"
