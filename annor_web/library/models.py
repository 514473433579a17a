from django.conf import settings
from django.db import models

LIVE = models.Q(binned=None)


class DatasetsOutsideBin(models.Manager["Dataset"]):
    def get_queryset(self) -> models.QuerySet["Dataset"]:
        return super().get_queryset().filter(LIVE)


class Dataset(models.Model):
    """Private to its owner, or shared if it has none. In the bin it hides its photos, whose own rows do not change."""

    name = models.CharField(max_length=100)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="datasets")
    # Whose it was before it was shared, and is again if it is made private.
    shared_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    note = models.TextField(default="")
    teaches = models.BooleanField(default=True)
    # The words for which a covered photo's silence means "no". Empty unless the dataset is complete.
    exhaustive = models.JSONField(default=list)
    # Counts changes to its photos and labels, so that every process can tell what it has not seen.
    revision = models.BigIntegerField(default=0)
    # How many photos it has with an id up to `tallied_to`.
    tally = models.BigIntegerField(default=0)
    tallied_to = models.BigIntegerField(default=0)
    binned = models.DateTimeField(null=True)
    # The bin was emptied, and a job is removing it for good.
    erasing = models.BooleanField(default=False)

    objects = DatasetsOutsideBin()
    with_bin = models.Manager["Dataset"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "name"], condition=LIVE, name="own_dataset_name"),
            models.UniqueConstraint(fields=["name"], condition=LIVE & models.Q(owner=None), name="shared_dataset_name"),
        ]

    def __str__(self) -> str:
        return self.name


class Status(models.TextChoices):
    WAITING = "waiting"
    READY = "ready"
    FAILED = "failed"


class OutsideBin(models.Manager["Photo"]):
    def get_queryset(self) -> models.QuerySet["Photo"]:
        return super().get_queryset().filter(LIVE).exclude(dataset__in=Dataset.with_bin.exclude(LIVE))


class Photo(models.Model):
    """`width` and `height` are those of the upright, full-size photo."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="photos")
    name = models.TextField()
    other_names = models.JSONField(default=list)
    sha256 = models.CharField(max_length=64)
    # Names its files in the storage.
    key = models.CharField(max_length=32, unique=True)
    # Set if its original stays in the owner's folder: where, percent-encoded, and its time in nanoseconds.
    path = models.TextField(default="")
    modified = models.BigIntegerField(null=True)
    media_type = models.CharField(max_length=30)
    size = models.BigIntegerField()
    width = models.IntegerField()
    height = models.IntegerField()
    title = models.TextField(default="")
    caption = models.TextField(default="")
    identifier = models.TextField(default="")
    rights = models.TextField(default="")
    # The time on the camera's clock, kept as if it were UTC.
    taken = models.DateTimeField(null=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    error = models.TextField(default="")
    # Whether its keypoints and tiles are in the index; they follow its first tags.
    described = models.BooleanField(default=False)
    # Whether a complete label file lists it.
    covered = models.BooleanField(default=False)
    # The dataset's revision when this photo last changed.
    revision = models.BigIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)
    binned = models.DateTimeField(null=True)
    erasing = models.BooleanField(default=False)

    objects = OutsideBin()
    with_bin = models.Manager["Photo"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "sha256"], condition=LIVE, name="one_photo_for_same_bytes")
        ]
        indexes = [
            models.Index(fields=["dataset", "revision"]),
            models.Index(fields=["dataset", "status"]),
            models.Index(fields=["dataset", "described"]),
            models.Index(fields=["dataset", "sha256"], condition=models.Q(binned__isnull=False), name="photos_in_bin"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def exhaustive(self) -> list[str]:
        """The words for which having no label means "no"."""
        return self.dataset.exhaustive if self.covered else []


class Departure(models.Model):
    """That a photo left a dataset, which its own row can no longer say."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="departures")
    photo = models.BigIntegerField()
    revision = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["dataset", "revision"])]

    def __str__(self) -> str:
        return f"photo {self.photo} left at revision {self.revision}"


class Origin(models.IntegerChoices):
    """A higher one outranks a lower."""

    IMPORT = 1, "import"
    CROWD = 2, "crowd"
    CORRECTION = 3, "correction"


class Label(models.Model):
    """One yes or no about a word. Rows are added and withdrawn; only a rename or a merge rewrites them."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="labels")
    word = models.CharField(max_length=100)
    present = models.BooleanField()
    origin = models.SmallIntegerField(choices=Origin)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # For an imported keyword: which label file, and under which photo name. Importing that again replaces it.
    source = models.TextField(default="")
    created = models.DateTimeField(auto_now_add=True)
    withdrawn = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["word", "photo"])]

    def __str__(self) -> str:
        return f"{self.word}: {'yes' if self.present else 'no'}"


class WordRule(models.Model):
    """`word` is an alias of `means` or, if that is empty, hidden. An alias of private words is its `owner`'s alone."""

    word = models.CharField(max_length=100)
    means = models.CharField(max_length=100, default="")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["word", "owner"], name="own_word_rule"),
            models.UniqueConstraint(fields=["word"], condition=models.Q(owner=None), name="site_word_rule"),
        ]

    def __str__(self) -> str:
        return self.word


class WordChoice(models.Model):
    """An admin's choice of a word's sense or parent. One that names a private word is its `owner`'s alone."""

    word = models.CharField(max_length=100)
    field = models.CharField(max_length=6, choices=[("sense", "sense"), ("parent", "parent")])
    value = models.CharField(max_length=100)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    made = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["word", "field", "owner"], name="own_word_choice"),
            models.UniqueConstraint(fields=["word", "field"], condition=models.Q(owner=None), name="site_word_choice"),
        ]

    def __str__(self) -> str:
        return f"{self.word}: {self.field}"
