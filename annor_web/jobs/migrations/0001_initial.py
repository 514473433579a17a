from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=30)),
                ("subject", models.BigIntegerField(default=0)),
                ("given", models.JSONField(null=True)),
                ("result", models.JSONField(null=True)),
                ("priority", models.IntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempts", models.IntegerField(default=0)),
                ("forgiven", models.IntegerField(default=0)),
                ("holder", models.CharField(default="", max_length=300)),
                ("lease_until", models.DateTimeField(null=True)),
                ("error", models.TextField(default="")),
                ("step", models.CharField(default="", max_length=30)),
                ("done", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(default=0)),
                ("paced", models.DateTimeField(null=True)),
                ("paced_from", models.BigIntegerField(default=0)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("finished", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["state", "kind", "priority", "id"], name="jobs_job_state_690d9b_idx"),
                    models.Index(fields=["kind", "subject"], name="jobs_job_kind_a2dc10_idx"),
                    models.Index(fields=["state", "kind", "finished"], name="jobs_job_state_6cafa8_idx"),
                ],
            },
        ),
    ]
