from django.conf import settings
from django.db import models

from annor_web.library.models import Dataset, Origin, Photo
from annotation.regions.answers import Outline
from annotation.regions.geometry import from_geojson

# Before every task's position.
START = -2.0


class Campaign(models.Model):
    """It outlives its dataset, as its tasks outlive their photos, because it says who is owed what."""

    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Source(models.TextChoices):
        OWN = "own"
        FIXED = "fixed"
        SUGGESTED = "suggested"

    class Order(models.TextChoices):
        RANDOM = "random"
        UNCERTAIN = "uncertain"

    name = models.CharField(max_length=100)
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="campaigns")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    word_source = models.CharField(max_length=10, choices=Source, default=Source.OWN)
    words = models.JSONField(default=list)
    # Old spelling to new. Submissions keep the word that the worker saw.
    renamed = models.JSONField(default=dict)
    add_words = models.BooleanField(default=False)
    proposals = models.BooleanField(default=False)
    instructions = models.TextField(default="", blank=True, max_length=20_000)
    consent = models.TextField(default="", blank=True, max_length=20_000)
    order = models.CharField(max_length=10, choices=Order, default=Order.RANDOM)
    workers_per_photo = models.IntegerField(default=3)
    photos_per_worker = models.IntegerField(null=True)
    lease_minutes = models.IntegerField(default=30)
    gold_every = models.IntegerField(default=5)
    min_accuracy = models.FloatField(null=True)
    completion_code = models.CharField(max_length=100, default="", blank=True)
    screened_code = models.CharField(max_length=100, default="", blank=True)
    no_work_code = models.CharField(max_length=100, default="", blank=True)
    redirect_url = models.CharField(max_length=500, default="", blank=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Link(models.Model):
    """A way in. With a `parameter`, a crowd platform adds its worker's id; without, the visitor gives a name."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    parameter = models.CharField(max_length=50, default="", blank=True)
    max_joins = models.IntegerField(default=1)
    joins = models.IntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"link {self.pk}"


class Participant(models.Model):
    """One worker in one campaign."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="participations")
    name = models.CharField(max_length=100)
    platform_id = models.CharField(max_length=100, default="")
    consented = models.DateTimeField(null=True)
    paused = models.BooleanField(default=False)
    # An admin who resumes a worker has seen their accuracy, so it does not pause them again.
    vouched = models.BooleanField(default=False)
    # How often the platform id came back without its cookie, and when it last did.
    rejoins = models.IntegerField(default=0)
    rejoined = models.DateTimeField(null=True)
    # How many tasks they have been given, and the position of the last. The next search starts there.
    taken = models.IntegerField(default=0)
    cursor = models.FloatField(default=START)
    joined = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "user"], name="one_place_in_a_campaign"),
            models.UniqueConstraint(
                fields=["campaign", "platform_id"], condition=~models.Q(platform_id=""), name="one_worker_for_an_id"
            ),
        ]

    def __str__(self) -> str:
        return self.name


MERGED = models.Q(result__isnull=False)
STARTED = models.Q(result__isnull=True, submitted__gt=0)
ACCEPTED = models.Q(accepted__isnull=False)


class Task(models.Model):
    """One photo in one campaign."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tasks", db_index=False)
    photo = models.ForeignKey(Photo, models.SET_NULL, null=True, related_name="tasks")
    # Holds the photo instead, while that is in the bin or too private for the campaign.
    parked = models.ForeignKey(Photo, models.SET_NULL, null=True, related_name="+")
    width = models.IntegerField()
    height = models.IntegerField()
    position = models.FloatField()
    gold = models.BooleanField(default=False)
    # The quota, less the assignments that are leased or submitted. Late work takes it below zero.
    free = models.IntegerField()
    submitted = models.IntegerField(default=0)
    # Kept from the first assignment, so that every worker is asked the same.
    suggested = models.JSONField(null=True)
    # Counts changes to the submissions. The result is that of version `settled`.
    version = models.IntegerField(default=0)
    settled = models.IntegerField(default=0)
    result = models.JSONField(null=True)
    label_ids = models.JSONField(default=list)
    agreement = models.FloatField(null=True)
    accepted = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "photo"], name="one_task_for_a_photo")]
        indexes = [
            models.Index(
                fields=["campaign", "position"],
                condition=models.Q(free__gt=0, gold=False, photo__isnull=False),
                name="tasks_on_offer",
            ),
            models.Index(fields=["campaign", "position"], condition=models.Q(gold=True), name="gold_tasks"),
            # Rows hold geometry, so whatever is counted over a whole campaign comes from these alone.
            models.Index(fields=["campaign", "gold", "submitted", "photo"], name="task_progress"),
            models.Index(
                fields=["campaign", "agreement", "gold", "accepted", "photo"], condition=MERGED, name="merged_tasks"
            ),
            models.Index(fields=["campaign", "gold", "accepted", "photo"], condition=STARTED, name="started_tasks"),
            models.Index(fields=["campaign", "agreement", "photo"], condition=ACCEPTED, name="accepted_tasks"),
        ]

    def __str__(self) -> str:
        return f"task {self.pk}"


class Assignment(models.Model):
    """One worker's turn at a task. Sending it back leases it again, at the next revision."""

    class State(models.TextChoices):
        LEASED = "leased"
        EXPIRED = "expired"
        SUBMITTED = "submitted"
        SKIPPED = "skipped"

    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments", db_index=False)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.LEASED)
    revision = models.IntegerField(default=1)
    # What was asked, so that later changes to the campaign cannot refuse the answer.
    words = models.JSONField(null=True)
    add_words = models.BooleanField()
    # The regions that were proposed to the worker. Null while a job works them out.
    proposals = models.JSONField(null=True)
    started = models.DateTimeField()
    # Set while it is leased.
    until = models.DateTimeField(null=True)
    draft = models.JSONField(null=True)
    draft_version = models.IntegerField(default=0)
    # Work that is neither a submission nor the draft. Only the export shows it.
    set_aside = models.JSONField(default=list)
    # The worker's reason for skipping it, or the admin's for sending it back.
    note = models.TextField(default="")
    accuracy = models.FloatField(null=True)
    agreement = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "participant"], name="one_turn_at_a_task")]
        indexes = [
            models.Index(fields=["participant", "state", "revision", "accuracy", "agreement"], name="worker_scores"),
            models.Index(fields=["until"]),
        ]

    def __str__(self) -> str:
        return f"assignment {self.pk}"


UNFINISHED = (Assignment.State.LEASED, Assignment.State.EXPIRED)


class Submission(models.Model):
    """Never changed. `sent` is the request as it came; `regions` are checked and repaired."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="submissions", db_index=False)
    # The assignment's. With it, totals come from one index, and never from rows that hold geometry.
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="submissions", db_index=False)
    revision = models.IntegerField()
    sent = models.JSONField()
    regions = models.JSONField()
    absent = models.JSONField()
    region_count = models.IntegerField()
    # How many of those were made in these ways. The rest were drawn by hand.
    assisted_count = models.IntegerField(default=0)
    accepted_count = models.IntegerField(default=0)
    # Time at work: what the editor measured, but no more than had passed since the assignment started.
    seconds = models.FloatField()
    late = models.BooleanField()
    started = models.DateTimeField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "revision"], name="one_submission_a_revision")]
        indexes = [
            models.Index(
                fields=[
                    *("participant", "created", "revision", "late", "seconds"),
                    *("region_count", "assisted_count", "accepted_count"),
                ],
                name="worker_totals",
            )
        ]

    def __str__(self) -> str:
        return f"submission {self.pk}"


class Region(models.Model):
    """One object on a photo. Like labels, rows are added and withdrawn; only a rename or a merge rewrites them."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="regions")
    word = models.CharField(max_length=100)
    # GeoJSON, in pixels of the upright, full-size photo.
    geometry = models.JSONField()
    box = models.BooleanField(default=False)
    # One of `Made`, or empty if it was imported.
    made = models.CharField(max_length=10, default="")
    origin = models.SmallIntegerField(choices=Origin)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    task = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="regions")
    # The label file that it was imported from, or the number of its task, which stays when the campaign is deleted.
    source = models.TextField(default="")
    created = models.DateTimeField(auto_now_add=True)
    withdrawn = models.DateTimeField(null=True)
    # A person withdrew it, so its source may not bring it back.
    overruled = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["word", "photo"])]

    def __str__(self) -> str:
        return f"region of {self.word}"

    @property
    def outline(self) -> Outline:
        return Outline(self.word, from_geojson(self.geometry), self.box, self.made)


class Encoding(models.Model):
    """A photo whose encoding for outlines is in the storage. The rows bound that cache."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True)
    used = models.DateTimeField()

    def __str__(self) -> str:
        return f"encoding of photo {self.pk}"
