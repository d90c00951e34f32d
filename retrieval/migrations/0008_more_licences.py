"""Pictures that were stored as of unknown licence are judged again, by the licences that can be read today."""

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from retrieval.licences import parse_licence


def read_licences_again(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    unknown = apps.get_model("retrieval", "Entry").objects.filter(licence_code="unknown").exclude(licence="")
    for stated in set(unknown.values_list("licence", flat=True)):
        licence = parse_licence(stated)
        if licence.known:
            unknown.filter(licence=stated).update(licence_code=licence.code)


class Migration(migrations.Migration):
    dependencies = [
        ("retrieval", "0007_book_source_url"),
    ]

    operations = [
        migrations.AlterField(
            model_name="entry",
            name="licence_code",
            field=models.CharField(
                choices=[
                    ("pd", "Public domain"),
                    ("cc0", "CC0"),
                    ("cc-by", "CC BY"),
                    ("cc-by-sa", "CC BY-SA"),
                    ("cc-by-nd", "CC BY-ND"),
                    ("cc-by-nc", "CC BY-NC"),
                    ("cc-by-nc-sa", "CC BY-NC-SA"),
                    ("cc-by-nc-nd", "CC BY-NC-ND"),
                    ("free-use", "Copyrighted free use"),
                    ("attribution", "Other open, with credit (OGL, MIT)"),
                    ("copyleft", "Other copyleft (GFDL, GPL, Free Art)"),
                    ("own", "Own work or used with permission"),
                    ("reserved", "All rights reserved"),
                    ("unknown", "Unknown"),
                ],
                db_index=True,
                default="unknown",
                max_length=12,
            ),
        ),
        migrations.RunPython(read_licences_again, migrations.RunPython.noop),
    ]
