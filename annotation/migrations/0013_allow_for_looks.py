from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_running_campaigns(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Closed and imported campaigns keep the test that their results were read by."""
    campaigns = apps.get_model("annotation", "Campaign").objects
    campaigns.filter(state__in=["open", "paused"]).update(sequential=True)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0012_sequential_tests")]
    operations = [migrations.RunPython(mark_running_campaigns, migrations.RunPython.noop)]
