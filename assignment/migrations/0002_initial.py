import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("assignment", "0001_initial"),
        ("retrieval", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="PictureProfile",
            fields=[
                (
                    "book",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="picture_profile",
                        serialize=False,
                        to="retrieval.book",
                    ),
                ),
                ("concepts_digest", models.CharField(max_length=64)),
                ("result", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(help_text="The name under which the picture was imported.")),
                ("position", models.PositiveIntegerField(help_text="From 1, in the subsection's reading order.")),
                ("score", models.FloatField(null=True)),
                ("concepts", models.JSONField(help_text="Those it covers; none if it was not scored.", null=True)),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "system",
                    models.CharField(
                        choices=[
                            ("gold", "Gold"),
                            ("local", "Local"),
                            ("global", "Global"),
                            ("joint", "Joint"),
                            ("enrich", "Enrich"),
                            ("curated", "Curated"),
                            ("uploaded", "Uploaded"),
                        ],
                        max_length=20,
                    ),
                ),
                ("label", models.CharField(help_text="The system's name in pages and results.", max_length=100)),
                ("parameters", models.JSONField(default=dict)),
                ("signature", models.TextField(help_text="System, parameters, encoder, bank and version.")),
                ("digest", models.CharField(help_text="Of the label, signature and placements.", max_length=64)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="Worksheet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField(default=0)),
                (
                    "scores",
                    models.JSONField(help_text="A `curation.board.Scores`; none until it is scored.", null=True),
                ),
                ("suggested", models.JSONField(default=list, help_text="Pictures that other sections leave be.")),
            ],
        ),
        migrations.AddConstraint(
            model_name="countfit",
            constraint=models.UniqueConstraint(
                condition=models.Q(("in_use", True)), fields=("in_use",), name="one_fit_in_use"
            ),
        ),
        migrations.AddField(
            model_name="curation",
            name="book",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="retrieval.book"
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="curation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="assignment.curation"
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="editor",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="entry",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="decisions", to="retrieval.entry"
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="paragraph",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="retrieval.paragraph"
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="subsection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="retrieval.subsection"
            ),
        ),
        migrations.AddField(
            model_name="placement",
            name="image",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="placements", to="retrieval.image"
            ),
        ),
        migrations.AddField(
            model_name="placement",
            name="paragraph",
            field=models.ForeignKey(
                help_text="The paragraph that the picture follows; none if it opens the subsection.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="retrieval.paragraph",
            ),
        ),
        migrations.AddField(
            model_name="placement",
            name="subsection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="retrieval.subsection"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="retrieval.book"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="created_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="sections",
            field=models.ManyToManyField(related_name="runs", to="retrieval.section"),
        ),
        migrations.AddField(
            model_name="placement",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="placements", to="assignment.run"
            ),
        ),
        migrations.AddField(
            model_name="worksheet",
            name="changed_by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="worksheet",
            name="curation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="worksheets", to="assignment.curation"
            ),
        ),
        migrations.AddField(
            model_name="worksheet",
            name="section",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="worksheet", to="retrieval.section"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("book", "digest"), name="run_stored_once"),
        ),
        migrations.AddConstraint(
            model_name="placement",
            constraint=models.UniqueConstraint(
                fields=("run", "subsection", "position"), name="one_picture_per_position"
            ),
        ),
    ]
