import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("assignment", "0005_every_run_has_a_system")]

    operations = [
        migrations.RenameModel(old_name="Worksheet", new_name="CuratedSection"),
        migrations.AddField(
            model_name="curatedsection",
            name="solved_with",
            field=models.JSONField(help_text="A `curation.book_pictures.SolvedWith`.", null=True),
        ),
        migrations.AlterField(
            model_name="curatedsection",
            name="curation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sections", to="assignment.curation"
            ),
        ),
        migrations.AlterField(
            model_name="curatedsection",
            name="section",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="curated", to="retrieval.section"
            ),
        ),
        migrations.AlterField(
            model_name="curatedsection",
            name="scores",
            field=models.JSONField(help_text="A `curation.scores.StoredScores`; none until it is scored.", null=True),
        ),
    ]
