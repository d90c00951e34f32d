import django.db.models.deletion
from django.db import migrations, models


# Apart from the data migration, because PostgreSQL cannot alter a table in the transaction that changed its rows.
class Migration(migrations.Migration):
    dependencies = [("assignment", "0004_give_runs_their_systems")]

    operations = [
        migrations.RemoveField(model_name="run", name="method"),
        migrations.AlterField(
            model_name="run",
            name="system",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="assignment.system"
            ),
        ),
    ]
