import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("retrieval", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="practice_image",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="retrieval.image",
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="researchers",
            field=models.ManyToManyField(blank=True, related_name="campaigns", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="answer",
            name="campaign",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="answers",
                to="annotation.campaign",
            ),
        ),
        migrations.AddField(
            model_name="consent",
            name="campaign",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="consents", to="annotation.campaign"
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="image",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="exhibits",
                to="retrieval.image",
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="exhibit",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="answers",
                to="annotation.exhibit",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="campaign",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="annotation.campaign",
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="exhibits", to="annotation.item"
            ),
        ),
        migrations.AddField(
            model_name="page",
            name="campaign",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="annotation.campaign"
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="page",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="answers",
                to="annotation.page",
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="campaign",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="participants", to="annotation.campaign"
            ),
        ),
        migrations.AddField(
            model_name="check",
            name="participant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="annotation.participant"
            ),
        ),
        migrations.AddField(
            model_name="passage",
            name="campaign",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="passages", to="annotation.campaign"
            ),
        ),
        migrations.AddField(
            model_name="passage",
            name="paragraph",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="retrieval.paragraph",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="passage",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="items", to="annotation.passage"
            ),
        ),
        migrations.AddField(
            model_name="prolificstudy",
            name="campaign",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="prolific", to="annotation.campaign"
            ),
        ),
        migrations.AddField(
            model_name="ruling",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="rulings", to="annotation.item"
            ),
        ),
        migrations.AddField(
            model_name="ruling",
            name="researcher",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="span",
            name="answer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="spans", to="annotation.answer"
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="tasks", to="annotation.item"
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="participant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tasks",
                to="annotation.participant",
            ),
        ),
        migrations.AddField(
            model_name="page",
            name="task",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="annotation.task"
            ),
        ),
        migrations.AddConstraint(
            model_name="campaign",
            constraint=models.CheckConstraint(
                condition=models.Q(("raters_per_item__gte", 1)), name="campaign_wants_raters"
            ),
        ),
        migrations.AddConstraint(
            model_name="consent",
            constraint=models.UniqueConstraint(fields=("campaign", "version"), name="one_text_per_version"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["campaign", "id"], name="answers_in_order"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("page", "exhibit", "question"), name="answer_once"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("campaign", "pseudonym"), name="one_per_pseudonym"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("campaign", "external_id"),
                name="one_participant_per_person",
            ),
        ),
        migrations.AddConstraint(
            model_name="check",
            constraint=models.UniqueConstraint(fields=("participant", "kind", "number"), name="check_once"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("open_places__gt", 0)),
                fields=["campaign", "position"],
                name="items_with_open_places",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("campaign", "position"), name="one_item_per_position"),
        ),
        migrations.AddConstraint(
            model_name="span",
            constraint=models.CheckConstraint(
                condition=models.Q(("start__lt", models.F("end"))), name="span_is_not_empty"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)), fields=["expires_at"], name="running_leases"
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("participant", "item"), name="item_once_per_person"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("holds_place", True)), fields=("item", "seat"), name="one_holder_per_seat"
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("finished", False)), fields=("participant",), name="one_task_at_a_time"
            ),
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("task", "position"), name="page_once"),
        ),
    ]
