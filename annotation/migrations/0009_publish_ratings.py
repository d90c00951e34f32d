from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def publish_again(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """So that the ranker can be refitted to rating campaigns that are closed already."""
    jobs = apps.get_model("enrich_site", "Job").objects
    campaigns = apps.get_model("annotation", "Campaign").objects
    for campaign in campaigns.filter(kind="rating", state="closed", imported=False):
        title = f"Summing up “{campaign.name}”"
        jobs.create(function="campaigns.publish", title=title, arguments={"campaign": campaign.pk})


class Migration(migrations.Migration):
    dependencies = [("annotation", "0008_kinds_from_settings"), ("enrich_site", "0006_name_jobs")]

    operations = [migrations.RunPython(publish_again)]
