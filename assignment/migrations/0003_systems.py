import django.db.models.deletion
from django.db import migrations, models

METHODS = [
    ("gold", "Gold"),
    ("local", "Local"),
    ("global", "Global"),
    ("joint", "Joint"),
    ("enrich", "Enrich"),
    ("curated", "Curated"),
    ("uploaded", "Uploaded"),
]


class Migration(migrations.Migration):
    dependencies = [("assignment", "0002_initial")]

    operations = [
        migrations.CreateModel(
            name="System",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("method", models.CharField(choices=METHODS, max_length=20)),
                ("name", models.CharField(blank=True, help_text="Only an uploaded system has one.", max_length=100)),
                ("encoder", models.CharField(blank=True, max_length=500)),
                ("encoder_revision", models.TextField(blank=True)),
                ("encoder_label", models.CharField(blank=True, help_text="Of a fine-tuned encoder.", max_length=200)),
                ("captions", models.TextField(blank=True, help_text="The caption set that it reads, if any.")),
                (
                    "collections",
                    models.JSONField(help_text="Sorted slugs, empty for all. None if not recorded.", null=True),
                ),
                (
                    "parameters",
                    models.JSONField(
                        default=dict, help_text="Those that the method reads and that are not the default."
                    ),
                ),
                ("digest", models.CharField(help_text="Of the fields of `IDENTITY`.", max_length=64, unique=True)),
            ],
        ),
        migrations.RenameField(model_name="run", old_name="system", new_name="method"),
        migrations.AddField(
            model_name="run",
            name="system",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="assignment.system"
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="signature",
            field=models.TextField(help_text="For people to read. `system` says what it is a run of."),
        ),
    ]
