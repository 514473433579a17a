from django.conf import settings
from django.db import models

# Raise this when a change makes stored features or hash keys unfit for the new code.
INDEX_FORMAT = 1


class Stage(models.TextChoices):
    BUILDING = "building"
    SERVING = "serving"
    RETIRED = "retired"


class Generation(models.Model):
    """One build of the index. Its id names its part of the store."""

    stage = models.CharField(max_length=10, choices=Stage)
    format = models.IntegerField()
    # Processes read a photo's entries once. A new edition makes them read all again, after some were `altered`.
    edition = models.IntegerField(default=0)
    altered = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["stage"], condition=~models.Q(stage=Stage.RETIRED), name="one_at_each_stage"
            )
        ]

    def __str__(self) -> str:
        return f"generation {self.pk}"


class Measurement(models.Model):
    """The latest measure of tagging quality on the labels that teach a user."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    report = models.JSONField()
    made = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"measurement {self.pk}"
