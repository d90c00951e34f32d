import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("enrich_site", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Book",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(max_length=80)),
                ("revision", models.PositiveIntegerField(null=True)),
                ("current", models.BooleanField(default=False)),
                ("title", models.TextField()),
                ("subject", models.TextField(blank=True)),
                ("authors", models.TextField(blank=True)),
                ("licence", models.TextField(blank=True)),
                ("language", models.TextField(default="en")),
                ("format", models.CharField(blank=True, max_length=20)),
                ("levels", models.JSONField(default=list, help_text="Heading levels, if a person overruled our guess")),
                ("original", models.TextField(blank=True, help_text="The author's file, as named in storage")),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("report", models.JSONField(default=list)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Caption",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("set_name", models.CharField(max_length=100)),
                ("text", models.TextField()),
                ("generated", models.BooleanField(default=True)),
                (
                    "origin",
                    models.TextField(default="", help_text="The model that wrote it; empty if it was imported."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClipCapModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("encoder", models.TextField()),
                ("language_model", models.TextField()),
                ("normalised", models.BooleanField(help_text="Whether its mapper takes vectors of length 1.")),
                (
                    "weights",
                    models.TextField(blank=True, help_text="A safetensors file in storage; empty until there is one."),
                ),
                ("tuned", models.JSONField(default=list, help_text="The parts that were trained here.")),
                ("epochs", models.PositiveIntegerField(default=0)),
                ("losses", models.JSONField(default=list, help_text="Mean loss per token of each finished epoch.")),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Collection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=300)),
                ("slug", models.SlugField(allow_unicode=True, max_length=200, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("upload", "Imported"), ("book", "A book's own figures"), ("web", "From the web")],
                        default="upload",
                        max_length=10,
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="Image",
            fields=[
                ("sha256", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("extension", models.CharField(help_text="Of the copies we serve: jpg or png.", max_length=3)),
                ("web_ready", models.BooleanField(help_text="The original has no metadata and browsers show it.")),
                ("group", models.CharField(db_index=True, help_text="Shared by near-duplicates.", max_length=64)),
                ("fingerprint", models.BigIntegerField(db_index=True)),
                ("sketch", models.BinaryField()),
                ("blocked", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Match",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("article", models.TextField()),
                ("paragraph", models.PositiveIntegerField(help_text="Orders the paragraphs of the article")),
                ("position", models.PositiveIntegerField(help_text="Of the sentence in its paragraph")),
                ("text", models.TextField()),
                ("caption", models.TextField(blank=True)),
                ("matched", models.BooleanField()),
            ],
            options={
                "verbose_name_plural": "matches",
            },
        ),
        migrations.CreateModel(
            name="Paragraph",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("kind", models.CharField(default="text", max_length=10)),
                ("html", models.TextField()),
                ("text", models.TextField()),
                ("sentences", models.JSONField(default=list, help_text="Half-open [start, end] code points")),
                ("block", models.PositiveIntegerField(default=0, help_text="Index in the book's flow")),
            ],
            options={
                "ordering": ("position",),
            },
        ),
        migrations.CreateModel(
            name="Section",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("number", models.TextField(blank=True)),
                ("chapter", models.TextField(blank=True)),
                ("title", models.TextField()),
                ("position", models.PositiveIntegerField()),
            ],
            options={
                "ordering": ("position",),
            },
        ),
        migrations.CreateModel(
            name="Subsection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("title", models.TextField()),
                ("position", models.PositiveIntegerField()),
                ("concepts", models.JSONField(default=list)),
                ("concepts_corrected", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ("position",),
            },
        ),
        migrations.CreateModel(
            name="Training",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "setting",
                    models.CharField(
                        choices=[
                            ("frozen", "Frozen but for the last linear layers"),
                            ("frozen-attention", "Frozen but for the last linear and attention layers"),
                            ("concepts", "Concepts"),
                            ("concatenated-concepts", "Concatenated concepts"),
                            ("phrases", "Phrases"),
                            ("pre-fine-tune", "Captions first"),
                        ],
                        max_length=30,
                    ),
                ),
                ("seen", models.JSONField(default=list, help_text="The slug and digest of every book learned from")),
                ("epochs", models.PositiveIntegerField()),
                ("batch_size", models.PositiveIntegerField()),
                ("learning_rate", models.FloatField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("curve", models.JSONField(default=list, help_text="[step, mean loss since the point before]")),
                ("effect", models.JSONField(default=list, help_text="Each metric on the test books, before and after")),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.PositiveSmallIntegerField(choices=[(1, "Image"), (2, "Text"), (3, "Windows")])),
                ("key", models.CharField(max_length=64)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Flow",
            fields=[
                (
                    "book",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="flow",
                        serialize=False,
                        to="retrieval.book",
                    ),
                ),
                ("blocks", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="book",
            name="collection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="books", to="retrieval.collection"
            ),
        ),
        migrations.CreateModel(
            name="Encoder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=500)),
                (
                    "kind",
                    models.CharField(choices=[("image-text", "Image Text"), ("sentence", "Sentence")], max_length=10),
                ),
                ("revision", models.CharField(blank=True, max_length=16)),
                ("label", models.CharField(blank=True, max_length=200)),
                ("scale", models.FloatField(null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("name", "kind", "revision"), name="one_encoder")],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=500)),
                ("caption", models.TextField(blank=True)),
                ("alt", models.TextField(blank=True, verbose_name="alt text")),
                ("author", models.TextField(blank=True)),
                ("licence", models.TextField(blank=True)),
                (
                    "licence_code",
                    models.CharField(
                        choices=[
                            ("pd", "Public domain"),
                            ("cc0", "CC0"),
                            ("cc-by", "CC BY"),
                            ("cc-by-sa", "CC BY-SA"),
                            ("cc-by-nd", "CC BY-ND"),
                            ("cc-by-nc", "CC BY-NC"),
                            ("cc-by-nc-sa", "CC BY-NC-SA"),
                            ("cc-by-nc-nd", "CC BY-NC-ND"),
                            ("copyleft", "Other copyleft (GFDL, Free Art)"),
                            ("own", "Own work or used with permission"),
                            ("reserved", "All rights reserved"),
                            ("unknown", "Unknown"),
                        ],
                        db_index=True,
                        default="unknown",
                        max_length=12,
                    ),
                ),
                ("source", models.TextField(blank=True)),
                ("edited", models.BooleanField(default=False, help_text="Importing again keeps a person's edits.")),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="entries", to="retrieval.collection"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("bank", models.JSONField(help_text="The bank's signature")),
                ("sections", models.PositiveIntegerField()),
                ("subsections", models.PositiveIntegerField(help_text="Those with a gold picture")),
                ("rows", models.JSONField(help_text="Per method and encoder: each metric as [mean, low, high]")),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "book",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="evaluations", to="retrieval.book"
                    ),
                ),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
        migrations.CreateModel(
            name="Figure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("place", models.PositiveIntegerField(help_text="How many paragraphs stand before it")),
                ("label", models.TextField(blank=True)),
                ("caption", models.TextField(blank=True, help_text="As printed at this place")),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="figures", to="retrieval.entry"
                    ),
                ),
            ],
            options={
                "ordering": ("place", "pk"),
            },
        ),
        migrations.CreateModel(
            name="Citation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sentence", models.PositiveIntegerField()),
                ("bracketed", models.BooleanField()),
                (
                    "figure",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="citations", to="retrieval.figure"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GatherStep",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("gathering", models.CharField(help_text="A hash of what was asked for.", max_length=16)),
                ("kind", models.PositiveSmallIntegerField(choices=[(1, "Concept"), (2, "Article"), (3, "File")])),
                ("title", models.CharField(max_length=300)),
                ("caption", models.TextField(blank=True)),
                ("alt", models.TextField(blank=True)),
                ("done", models.BooleanField(default=False)),
                ("problem", models.TextField(blank=True)),
                (
                    "unreachable",
                    models.BooleanField(default=False, help_text="Its problem may pass, so it gets a second round."),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="retrieval.collection"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GroundTruth",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("name", models.TextField()),
                ("updated", models.DateTimeField(auto_now=True)),
                ("readers", models.ManyToManyField(related_name="ground_truths", to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name="Analysis",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("evaluation", "Evaluation"), ("language", "Language"), ("guesses", "Guesses")],
                        max_length=10,
                    ),
                ),
                ("parameters", models.JSONField()),
                ("result", models.JSONField()),
                ("created", models.DateTimeField(auto_now=True)),
                (
                    "book",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analyses",
                        to="retrieval.book",
                    ),
                ),
                (
                    "truth",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analyses",
                        to="retrieval.groundtruth",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "analyses",
            },
        ),
        migrations.CreateModel(
            name="RatingSummary",
            fields=[
                (
                    "image",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="rating_summary",
                        serialize=False,
                        to="retrieval.image",
                    ),
                ),
                ("ratings", models.PositiveIntegerField(default=0)),
                ("relevance", models.FloatField(help_text="Mean, from 1 (irrelevant) to 3.", null=True)),
                ("useful", models.FloatField(help_text="Share of raters who found it useful.", null=True)),
                ("broken", models.PositiveIntegerField(default=0)),
                ("unfit", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.AddIndex(
            model_name="image",
            index=models.Index(condition=models.Q(("blocked", True)), fields=["sha256"], name="blocked_images"),
        ),
        migrations.AddField(
            model_name="entry",
            name="image",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="entries", to="retrieval.image"
            ),
        ),
        migrations.AddField(
            model_name="caption",
            name="image",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="captions", to="retrieval.image"
            ),
        ),
        migrations.AddField(
            model_name="match",
            name="image",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="matches", to="retrieval.image"
            ),
        ),
        migrations.AddField(
            model_name="match",
            name="truth",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="matches", to="retrieval.groundtruth"
            ),
        ),
        migrations.AddField(
            model_name="citation",
            name="paragraph",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="citations", to="retrieval.paragraph"
            ),
        ),
        migrations.AddField(
            model_name="section",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sections", to="retrieval.book"
            ),
        ),
        migrations.AddField(
            model_name="subsection",
            name="section",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="subsections", to="retrieval.section"
            ),
        ),
        migrations.AddField(
            model_name="paragraph",
            name="subsection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="paragraphs", to="retrieval.subsection"
            ),
        ),
        migrations.AddField(
            model_name="figure",
            name="subsection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="figures", to="retrieval.subsection"
            ),
        ),
        migrations.AddField(
            model_name="training",
            name="base",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="retrieval.encoder"
            ),
        ),
        migrations.AddField(
            model_name="training",
            name="captioned",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="retrieval.collection"
            ),
        ),
        migrations.AddField(
            model_name="training",
            name="checkpoint",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="trainings", to="retrieval.encoder"
            ),
        ),
        migrations.AddField(
            model_name="training",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="enrich_site.job"
            ),
        ),
        migrations.AddField(
            model_name="training",
            name="test_books",
            field=models.ManyToManyField(related_name="+", to="retrieval.book"),
        ),
        migrations.AddField(
            model_name="training",
            name="training_books",
            field=models.ManyToManyField(related_name="+", to="retrieval.book"),
        ),
        migrations.AddField(
            model_name="vector",
            name="encoder",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="retrieval.encoder"
            ),
        ),
        migrations.AddConstraint(
            model_name="book",
            constraint=models.UniqueConstraint(fields=("slug", "revision"), name="book_revision_once"),
        ),
        migrations.AddConstraint(
            model_name="book",
            constraint=models.UniqueConstraint(
                condition=models.Q(("current", True)), fields=("slug",), name="one_current_revision"
            ),
        ),
        migrations.AddIndex(
            model_name="gatherstep",
            index=models.Index(
                condition=models.Q(("done", False)), fields=["gathering", "kind", "id"], name="open_steps"
            ),
        ),
        migrations.AddConstraint(
            model_name="gatherstep",
            constraint=models.UniqueConstraint(fields=("gathering", "kind", "title"), name="step_once"),
        ),
        migrations.AddConstraint(
            model_name="analysis",
            constraint=models.CheckConstraint(
                condition=models.Q(("book", None), ("truth", None), _connector="XOR"),
                name="analysis_of_a_book_or_a_truth",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(fields=("image", "collection", "name"), name="entry_once"),
        ),
        migrations.AddConstraint(
            model_name="caption",
            constraint=models.UniqueConstraint(fields=("set_name", "image"), name="caption_once"),
        ),
        migrations.AddConstraint(
            model_name="section",
            constraint=models.UniqueConstraint(fields=("book", "key"), name="section_key_once"),
        ),
        migrations.AddConstraint(
            model_name="vector",
            constraint=models.UniqueConstraint(fields=("encoder", "kind", "key"), name="one_vector"),
        ),
    ]
