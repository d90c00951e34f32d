import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0006_repair_places")]

    operations = [
        migrations.RemoveConstraint(model_name="answer", name="answer_once"),
        migrations.RenameModel(old_name="Exhibit", new_name="ItemPicture"),
        migrations.RenameField(model_name="answer", old_name="exhibit", new_name="item_picture"),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("page", "item_picture", "question"), name="answer_once"),
        ),
        migrations.AlterField(
            model_name="itempicture",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="item_pictures", to="annotation.item"
            ),
        ),
        migrations.AlterField(
            model_name="itempicture",
            name="image",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="item_pictures",
                to="retrieval.image",
            ),
        ),
    ]
