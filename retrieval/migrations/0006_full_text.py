from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("retrieval", "0005_record_what_trainings_learned")]

    operations = [
        migrations.RenameModel("Flow", "FullText"),
        migrations.AlterField(
            model_name="fulltext",
            name="book",
            field=models.OneToOneField(
                on_delete=models.CASCADE,
                primary_key=True,
                related_name="full_text",
                serialize=False,
                to="retrieval.book",
            ),
        ),
        migrations.AlterField(
            model_name="paragraph",
            name="block",
            field=models.PositiveIntegerField(default=0, help_text="Index in the book's full text"),
        ),
    ]
