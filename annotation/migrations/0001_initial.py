import annotation.models.campaigns
import annotation.models.participants
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("question", models.CharField(max_length=50)),
                ("value", models.TextField()),
                ("score", models.FloatField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Campaign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(max_length=100, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("rating", "Rating"), ("screening", "Screening"), ("highlighting", "Highlighting")],
                        default="rating",
                        max_length=12,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="draft",
                        max_length=6,
                    ),
                ),
                ("imported", models.BooleanField(default=False)),
                ("items_ready", models.BooleanField(default=True)),
                ("design", models.JSONField(blank=True, default=dict)),
                ("seed", models.PositiveIntegerField(default=0)),
                ("systems", models.JSONField(blank=True, default=list)),
                ("primary_comparison", models.JSONField(blank=True, default=dict)),
                ("raters_per_item", models.PositiveSmallIntegerField(default=3)),
                ("items_per_rater", models.PositiveIntegerField(default=1)),
                ("lease_minutes", models.PositiveIntegerField(default=45)),
                ("show_guess", models.BooleanField(default=False)),
                ("guidelines", models.TextField(blank=True)),
                ("questions", models.JSONField(blank=True, default=list)),
                ("questionnaire", models.JSONField(blank=True, default=list)),
                ("comprehension", models.JSONField(blank=True, default=list)),
                ("attention_checks", models.JSONField(blank=True, default=list)),
                ("practice", models.JSONField(blank=True, default=dict)),
                ("consent_version", models.PositiveSmallIntegerField(default=0)),
                (
                    "recruitment",
                    models.CharField(
                        choices=[
                            ("link", "Open link"),
                            ("invitation", "Personal invitation"),
                            ("prolific", "Prolific"),
                        ],
                        default="link",
                        max_length=10,
                    ),
                ),
                ("token", models.CharField(default=annotation.models.campaigns.new_token, max_length=32, unique=True)),
                ("completion_code", models.CharField(default=annotation.models.campaigns.new_code, max_length=40)),
                ("screen_out_code", models.CharField(default=annotation.models.campaigns.new_code, max_length=40)),
                ("no_consent_code", models.CharField(default=annotation.models.campaigns.new_code, max_length=40)),
                ("reward", models.DecimalField(decimal_places=2, default=0, max_digits=8)),
                ("currency", models.CharField(default="GBP", max_length=3)),
                ("expected_minutes", models.PositiveIntegerField(default=0)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("launched_at", models.DateTimeField(blank=True, null=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Check",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("comprehension", "Comprehension"), ("attention", "Attention")], max_length=13
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("answers", models.JSONField(default=dict)),
                ("passed", models.BooleanField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveSmallIntegerField()),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Exhibit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("system", models.TextField(blank=True)),
                ("subsection", models.TextField(blank=True)),
                ("position", models.PositiveSmallIntegerField(default=1)),
                ("name", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("open_places", models.PositiveSmallIntegerField()),
                ("score", models.FloatField(blank=True, null=True)),
                ("guess", models.JSONField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Page",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("system", models.TextField(blank=True)),
                ("position", models.PositiveSmallIntegerField(default=1)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("submitted_at", models.DateTimeField(blank=True, null=True)),
                ("seconds", models.FloatField(blank=True, null=True)),
                ("repeated", models.BooleanField(default=False)),
                ("speeding", models.BooleanField(default=False)),
                ("whole_paragraph", models.BooleanField(default=False)),
                ("guess_shown", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=annotation.models.campaigns.new_token, max_length=32, unique=True)),
                ("pseudonym", models.CharField(default=annotation.models.participants.new_pseudonym, max_length=200)),
                ("external_id", models.CharField(blank=True, max_length=254)),
                ("session_id", models.CharField(blank=True, max_length=64)),
                ("platform_status", models.CharField(blank=True, max_length=40)),
                ("group", models.CharField(blank=True, max_length=100)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("invited", "Invited"),
                            ("active", "Active"),
                            ("finished", "Finished"),
                            ("screened_out", "Screened Out"),
                            ("declined", "Declined"),
                            ("erased", "Erased"),
                        ],
                        default="active",
                        max_length=12,
                    ),
                ),
                (
                    "step",
                    models.CharField(
                        choices=[
                            ("questionnaire", "Questionnaire"),
                            ("guidelines", "Guidelines"),
                            ("practice", "Practice"),
                            ("comprehension", "Comprehension"),
                            ("tasks", "Tasks"),
                        ],
                        default="questionnaire",
                        max_length=13,
                    ),
                ),
                ("code", models.CharField(blank=True, max_length=60)),
                ("consent_version", models.PositiveSmallIntegerField(default=0)),
                ("consented_at", models.DateTimeField(blank=True, null=True)),
                ("earlier_consents", models.JSONField(blank=True, default=list)),
                ("questionnaire", models.JSONField(blank=True, default=dict)),
                ("excluded", models.BooleanField(default=False)),
                ("exclusion_reason", models.TextField(blank=True)),
                ("tasks_done", models.PositiveIntegerField(default=0)),
                ("pages_done", models.PositiveIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
                ("fast_pages", models.PositiveIntegerField(default=0)),
                ("whole_paragraphs", models.PositiveIntegerField(default=0)),
                ("failed_checks", models.PositiveIntegerField(default=0)),
                ("last_pattern", models.TextField(blank=True)),
                ("pattern_streak", models.PositiveIntegerField(default=0)),
                ("flags", models.JSONField(blank=True, default=list)),
                ("next_position", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("title", models.TextField(blank=True)),
                ("book", models.TextField(blank=True)),
                ("subject", models.TextField(blank=True)),
                ("subsections", models.JSONField(blank=True, default=list)),
                ("text", models.TextField(blank=True)),
                ("sentences", models.JSONField(blank=True, default=list)),
            ],
        ),
        migrations.CreateModel(
            name="ProlificStudy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.CharField(blank=True, max_length=64)),
                ("api_token", models.CharField(blank=True, max_length=255)),
                ("synced_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sentence", models.PositiveIntegerField()),
                ("matches", models.BooleanField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Span",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seat", models.PositiveIntegerField()),
                ("holds_place", models.BooleanField(default=True)),
                ("surplus", models.BooleanField(default=False)),
                ("leased_at", models.DateTimeField(blank=True, null=True)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("finished", models.BooleanField(default=False)),
                ("position", models.PositiveSmallIntegerField(default=1)),
                ("shown_at", models.DateTimeField(blank=True, null=True)),
                ("draft", models.JSONField(blank=True, default=dict)),
                ("draft_sequence", models.PositiveBigIntegerField(default=0)),
            ],
        ),
    ]
