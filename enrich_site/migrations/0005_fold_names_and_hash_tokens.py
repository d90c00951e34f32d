import base64
import hashlib
import unicodedata

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def fold_names(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Of accounts that differ only in letter case, the oldest gets the folded name. All keep their own."""
    taken = set()
    for user in apps.get_model("enrich_site", "User").objects.order_by("pk"):
        folded = unicodedata.normalize("NFKC", user.username).casefold()
        if folded not in taken:
            taken.add(folded)
            user.folded_name = folded
            user.save(update_fields=["folded_name"])


def hash_tokens(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A backup that was made before the upgrade may have hashed them already."""
    tokens = apps.get_model("authtoken", "Token").objects
    for key in list(tokens.exclude(key__startswith="sha256$").values_list("key", flat=True)):
        digest = base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()).decode()
        tokens.filter(key=key).update(key=f"sha256${digest}"[:40])


class Migration(migrations.Migration):
    dependencies = [
        ("authtoken", "0004_alter_tokenproxy_options"),
        ("enrich_site", "0004_folded_names_and_link_times"),
    ]

    operations = [
        migrations.RunPython(fold_names, migrations.RunPython.noop),
        migrations.RunPython(hash_tokens, migrations.RunPython.noop),
    ]
