from django.db import models


class SharedValue(models.Model):
    """What every process of an installation must agree on. No backup holds these."""

    name = models.CharField(max_length=30, primary_key=True)
    value = models.TextField()

    def __str__(self) -> str:
        return self.name
