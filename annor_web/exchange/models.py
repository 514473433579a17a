import uuid
from datetime import datetime, timedelta
from typing import ClassVar

from django.conf import settings
from django.db import models

from annor_web.jobs.models import GIVEN_UP, UNFINISHED, Job


class Transfer(models.Model):
    """An import or an export that was asked for on the site. Its latest job says how it is going."""

    KIND: ClassVar[str]
    # How long it is kept after anything last happened to it.
    KEPT: ClassVar[timedelta]

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.TextField()
    # Names its files in the storage.
    key = models.UUIDField(default=uuid.uuid4)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    report = models.JSONField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    touched = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def busy(self) -> bool:
        return self.job is not None and self.job.state in UNFINISHED

    @property
    def error(self) -> str:
        return self.job.error if self.job and self.job.state in GIVEN_UP else ""

    @property
    def expires(self) -> datetime:
        return self.touched + self.KEPT

    def stored_files(self) -> list[str]:
        raise NotImplementedError


class Import(Transfer):
    """Of the files at `path` on the server or, if that is empty, of its pieces."""

    KIND, KEPT = "import", timedelta(days=7)

    path = models.TextField(default="")
    dataset = models.CharField(max_length=100, default="")
    partial = models.BooleanField(default=False)
    in_place = models.BooleanField(default=False)
    folder_names = models.BooleanField(default=False)
    keyword_column = models.TextField(default="")
    code_page = models.CharField(max_length=10, default="")
    # Until then its job only reads.
    confirmed = models.BooleanField(default=False)
    preview = models.JSONField(null=True)
    # While it waits to be told which heading is the keyword column.
    question = models.TextField(default="")
    choices = models.JSONField(default=list)

    @property
    def state(self) -> str:
        if self.busy:
            return "importing" if self.confirmed else "reading"
        if self.error:
            return "failed"
        return "done" if self.report else "asking" if self.choices else "previewed" if self.preview else "uploading"

    def stored_files(self) -> list[str]:
        return [piece.stored_as for piece in self.pieces.all()]


class Piece(models.Model):
    """An uploaded file, or the stretch of it that starts at `offset`."""

    upload = models.ForeignKey(Import, models.CASCADE, related_name="pieces", db_index=False)
    name = models.TextField()
    offset = models.BigIntegerField()
    size = models.BigIntegerField()
    stored_as = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "stored_as"], name="one_piece_at_a_place")]

    def __str__(self) -> str:
        return self.name


class Export(Transfer):
    """`selection` has the fields of a `Selection`."""

    KIND, KEPT = "export", timedelta(days=1)

    format = models.CharField(max_length=20)
    selection = models.JSONField()
    suggestions = models.BooleanField(default=False)
    size = models.BigIntegerField(null=True)

    @property
    def state(self) -> str:
        return "exporting" if self.busy else "done" if self.report else "failed"

    @property
    def stored_as(self) -> str:
        return f"exports/{self.key.hex}.zip"

    def stored_files(self) -> list[str]:
        return [self.stored_as]
