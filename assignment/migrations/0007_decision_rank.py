from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def keep_the_order(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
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
