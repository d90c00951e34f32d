from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retrieval", "0006_full_text"),
    ]

    operations = [
        migrations.AddField(
            model_name="book",
            name="source_url",
            field=models.TextField(blank=True, help_text="Where the book is published, for its credit"),
        ),
    ]
