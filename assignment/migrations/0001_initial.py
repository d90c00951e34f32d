from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="CountFit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("result", models.JSONField()),
                ("in_use", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Curation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(max_length=200, unique=True)),
                (
                    "policy",
                    models.CharField(
                        choices=[
                            ("commercial", "Open licences that allow commercial use"),
                            ("no-share-alike", "Commercial use allowed, and no share-alike"),
                            ("non-commercial", "Any open licence (the book will not be sold)"),
                        ],
                        default="commercial",
                        max_length=20,
                    ),
                ),
                ("bank", models.JSONField(default=dict, help_text="The collections and captions last scored.")),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.UUIDField(help_text="Shared by the decisions that one undo takes back.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                            ("pinned", "Pinned"),
                            ("closed", "Closed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("caption", models.TextField(blank=True)),
                ("alt", models.TextField(blank=True)),
                ("alt_generated", models.BooleanField(default=False)),
                ("licence_note", models.TextField(blank=True, help_text="Why it may be used despite the policy.")),
                ("licence_seen", models.TextField(blank=True, help_text="The licence that the note is about.")),
                ("undone", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ("id",),
            },
        ),
    ]
