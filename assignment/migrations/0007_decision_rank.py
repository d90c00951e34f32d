from django.db import migrations, models


def keep_the_order(apps, schema_editor):
    """Pictures at one place stood in the order of their last decisions."""
    apps.get_model("assignment", "Decision").objects.update(rank=models.F("id"))


class Migration(migrations.Migration):
    dependencies = [("assignment", "0006_curated_sections")]

    operations = [
        migrations.AddField(
            model_name="decision",
            name="rank",
            field=models.FloatField(default=0, help_text="Orders the pictures that follow one paragraph."),
        ),
        migrations.RunPython(keep_the_order, migrations.RunPython.noop),
    ]
