import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("library", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Encoding",
            fields=[
                (
                    "photo",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="library.photo",
                    ),
                ),
                ("used", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Campaign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "word_source",
                    models.CharField(
                        choices=[("own", "Own"), ("fixed", "Fixed"), ("suggested", "Suggested")],
                        default="own",
                        max_length=10,
                    ),
                ),
                ("words", models.JSONField(default=list)),
                ("renamed", models.JSONField(default=dict)),
                ("add_words", models.BooleanField(default=False)),
                ("proposals", models.BooleanField(default=False)),
                ("instructions", models.TextField(blank=True, default="", max_length=20000)),
                ("consent", models.TextField(blank=True, default="", max_length=20000)),
                (
                    "order",
                    models.CharField(
                        choices=[("random", "Random"), ("uncertain", "Uncertain")], default="random", max_length=10
                    ),
                ),
                ("workers_per_photo", models.IntegerField(default=3)),
                ("photos_per_worker", models.IntegerField(null=True)),
                ("lease_minutes", models.IntegerField(default=30)),
                ("gold_every", models.IntegerField(default=5)),
                ("min_accuracy", models.FloatField(null=True)),
                ("completion_code", models.CharField(blank=True, default="", max_length=100)),
                ("screened_code", models.CharField(blank=True, default="", max_length=100)),
                ("no_work_code", models.CharField(blank=True, default="", max_length=100)),
                ("redirect_url", models.CharField(blank=True, default="", max_length=500)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="campaigns",
                        to="library.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("parameter", models.CharField(blank=True, default="", max_length=50)),
                ("max_joins", models.IntegerField(default=1)),
                ("joins", models.IntegerField(default=0)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="labelling.campaign"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("platform_id", models.CharField(default="", max_length=100)),
                ("consented", models.DateTimeField(null=True)),
                ("paused", models.BooleanField(default=False)),
                ("vouched", models.BooleanField(default=False)),
                ("rejoins", models.IntegerField(default=0)),
                ("rejoined", models.DateTimeField(null=True)),
                ("taken", models.IntegerField(default=0)),
                ("cursor", models.FloatField(default=-2.0)),
                ("joined", models.DateTimeField(auto_now_add=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="labelling.campaign",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("leased", "Leased"),
                            ("expired", "Expired"),
                            ("submitted", "Submitted"),
                            ("skipped", "Skipped"),
                        ],
                        default="leased",
                        max_length=10,
                    ),
                ),
                ("revision", models.IntegerField(default=1)),
                ("words", models.JSONField(null=True)),
                ("add_words", models.BooleanField()),
                ("proposals", models.JSONField(null=True)),
                ("started", models.DateTimeField()),
                ("until", models.DateTimeField(null=True)),
                ("draft", models.JSONField(null=True)),
                ("draft_version", models.IntegerField(default=0)),
                ("set_aside", models.JSONField(default=list)),
                ("note", models.TextField(default="")),
                ("accuracy", models.FloatField(null=True)),
                ("agreement", models.FloatField(null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="labelling.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.IntegerField()),
                ("sent", models.JSONField()),
                ("regions", models.JSONField()),
                ("absent", models.JSONField()),
                ("region_count", models.IntegerField()),
                ("assisted_count", models.IntegerField(default=0)),
                ("accepted_count", models.IntegerField(default=0)),
                ("seconds", models.FloatField()),
                ("late", models.BooleanField()),
                ("started", models.DateTimeField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="labelling.assignment",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="labelling.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("width", models.IntegerField()),
                ("height", models.IntegerField()),
                ("position", models.FloatField()),
                ("gold", models.BooleanField(default=False)),
                ("free", models.IntegerField()),
                ("submitted", models.IntegerField(default=0)),
                ("suggested", models.JSONField(null=True)),
                ("version", models.IntegerField(default=0)),
                ("settled", models.IntegerField(default=0)),
                ("result", models.JSONField(null=True)),
                ("label_ids", models.JSONField(default=list)),
                ("agreement", models.FloatField(null=True)),
                ("accepted", models.DateTimeField(null=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="labelling.campaign",
                    ),
                ),
                (
                    "parked",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="library.photo"
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tasks",
                        to="library.photo",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Region",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("word", models.CharField(max_length=100)),
                ("geometry", models.JSONField()),
                ("box", models.BooleanField(default=False)),
                ("made", models.CharField(default="", max_length=10)),
                ("origin", models.SmallIntegerField(choices=[(1, "import"), (2, "crowd"), (3, "correction")])),
                ("source", models.TextField(default="")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("withdrawn", models.DateTimeField(null=True)),
                ("overruled", models.BooleanField(default=False)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="regions", to="library.photo"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="regions",
                        to="labelling.task",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="task",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="labelling.task",
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("campaign", "user"), name="one_place_in_a_campaign"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("platform_id", ""), _negated=True),
                fields=("campaign", "platform_id"),
                name="one_worker_for_an_id",
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                fields=[
                    "participant",
                    "created",
                    "revision",
                    "late",
                    "seconds",
                    "region_count",
                    "assisted_count",
                    "accepted_count",
                ],
                name="worker_totals",
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("assignment", "revision"), name="one_submission_a_revision"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("free__gt", 0), ("gold", False), ("photo__isnull", False)),
                fields=["campaign", "position"],
                name="tasks_on_offer",
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(condition=models.Q(("gold", True)), fields=["campaign", "position"], name="gold_tasks"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["campaign", "gold", "submitted", "photo"], name="task_progress"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("result__isnull", False)),
                fields=["campaign", "agreement", "gold", "accepted", "photo"],
                name="merged_tasks",
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("result__isnull", True), ("submitted__gt", 0)),
                fields=["campaign", "gold", "accepted", "photo"],
                name="started_tasks",
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("accepted__isnull", False)),
                fields=["campaign", "agreement", "photo"],
                name="accepted_tasks",
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("campaign", "photo"), name="one_task_for_a_photo"),
        ),
        migrations.AddIndex(
            model_name="region",
            index=models.Index(fields=["word", "photo"], name="labelling_r_word_e2cd2d_idx"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["participant", "state", "revision", "accuracy", "agreement"], name="worker_scores"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["until"], name="labelling_a_until_42e2ba_idx"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("task", "participant"), name="one_turn_at_a_task"),
        ),
    ]
