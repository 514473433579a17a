import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("note", models.TextField(default="")),
                ("teaches", models.BooleanField(default=True)),
                ("exhaustive", models.JSONField(default=list)),
                ("revision", models.BigIntegerField(default=0)),
                ("tally", models.BigIntegerField(default=0)),
                ("tallied_to", models.BigIntegerField(default=0)),
                ("binned", models.DateTimeField(null=True)),
                ("erasing", models.BooleanField(default=False)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="datasets",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "shared_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Departure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("photo", models.BigIntegerField()),
                ("revision", models.BigIntegerField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="departures", to="library.dataset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("other_names", models.JSONField(default=list)),
                ("sha256", models.CharField(max_length=64)),
                ("key", models.CharField(max_length=32, unique=True)),
                ("path", models.TextField(default="")),
                ("modified", models.BigIntegerField(null=True)),
                ("media_type", models.CharField(max_length=30)),
                ("size", models.BigIntegerField()),
                ("width", models.IntegerField()),
                ("height", models.IntegerField()),
                ("title", models.TextField(default="")),
                ("caption", models.TextField(default="")),
                ("identifier", models.TextField(default="")),
                ("rights", models.TextField(default="")),
                ("taken", models.DateTimeField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("ready", "Ready"), ("failed", "Failed")],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(default="")),
                ("described", models.BooleanField(default=False)),
                ("covered", models.BooleanField(default=False)),
                ("revision", models.BigIntegerField(default=0)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("binned", models.DateTimeField(null=True)),
                ("erasing", models.BooleanField(default=False)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="photos", to="library.dataset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("word", models.CharField(max_length=100)),
                ("present", models.BooleanField()),
                ("origin", models.SmallIntegerField(choices=[(1, "import"), (2, "crowd"), (3, "correction")])),
                ("source", models.TextField(default="")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("withdrawn", models.DateTimeField(null=True)),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="labels", to="library.photo"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WordChoice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("word", models.CharField(max_length=100)),
                ("field", models.CharField(choices=[("sense", "sense"), ("parent", "parent")], max_length=6)),
                ("value", models.CharField(max_length=100)),
                ("made", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WordRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("word", models.CharField(max_length=100)),
                ("means", models.CharField(default="", max_length=100)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("binned", None)), fields=("owner", "name"), name="own_dataset_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("binned", None), ("owner", None)), fields=("name",), name="shared_dataset_name"
            ),
        ),
        migrations.AddIndex(
            model_name="departure",
            index=models.Index(fields=["dataset", "revision"], name="library_dep_dataset_541f7a_idx"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["dataset", "revision"], name="library_pho_dataset_97631e_idx"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["dataset", "status"], name="library_pho_dataset_384011_idx"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["dataset", "described"], name="library_pho_dataset_e4cd63_idx"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(
                condition=models.Q(("binned__isnull", False)), fields=["dataset", "sha256"], name="photos_in_bin"
            ),
        ),
        migrations.AddConstraint(
            model_name="photo",
            constraint=models.UniqueConstraint(
                condition=models.Q(("binned", None)), fields=("dataset", "sha256"), name="one_photo_for_same_bytes"
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["word", "photo"], name="library_lab_word_ac1eda_idx"),
        ),
        migrations.AddConstraint(
            model_name="wordchoice",
            constraint=models.UniqueConstraint(fields=("word", "field", "owner"), name="own_word_choice"),
        ),
        migrations.AddConstraint(
            model_name="wordchoice",
            constraint=models.UniqueConstraint(
                condition=models.Q(("owner", None)), fields=("word", "field"), name="site_word_choice"
            ),
        ),
        migrations.AddConstraint(
            model_name="wordrule",
            constraint=models.UniqueConstraint(fields=("word", "owner"), name="own_word_rule"),
        ),
        migrations.AddConstraint(
            model_name="wordrule",
            constraint=models.UniqueConstraint(
                condition=models.Q(("owner", None)), fields=("word",), name="site_word_rule"
            ),
        ),
    ]
