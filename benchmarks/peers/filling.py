"""Sets a large campaign up inside Django. Answers are written in SQL: a million real submits would take hours."""

from django.core.files.base import ContentFile
from django.db import connection, transaction

from annotation.campaigns.editing import create_campaign
from annotation.models.campaigns import Campaign
from benchmarks.peers.enrich import CAMPAIGN, pairs_csv
from benchmarks.peers.measuring import SPAN
from enrich_site.accounts.people import ensure_owner
from enrich_site.progress import SILENT

STATEMENTS = """
INSERT INTO annotation_task
    (participant_id, item_id, seat, extra, holds_place, surplus, finished,
     position, draft, draft_changes, draft_sequence, sent_pages)
SELECT {rater}, id, 0, FALSE, TRUE, FALSE, TRUE, 1, '{{}}', '{{}}', 0, '[]'
FROM annotation_item WHERE open_places > 0 AND position < {tasks};

UPDATE annotation_item SET open_places = 0 WHERE position < {tasks};

INSERT INTO annotation_page (campaign_id, task_id, system, position, started_at, submitted_at, seconds,
    repeated, speeding, whole_paragraph, guess_shown)
SELECT {campaign}, id, '', 1, CURRENT_TIMESTAMP, CURRENT_TIMESTAMP, 12.5, FALSE, FALSE, FALSE, FALSE
FROM annotation_task WHERE participant_id = {rater};

INSERT INTO annotation_answer (campaign_id, page_id, item_picture_id, question, value, basis)
SELECT {campaign}, page.id, item_picture.id, 'highlight', 'marked', 'own'
FROM annotation_task task JOIN annotation_page page ON page.task_id = task.id
JOIN annotation_itempicture item_picture ON item_picture.item_id = task.item_id WHERE participant_id = {rater};

INSERT INTO annotation_span (answer_id, start, "end", text)
SELECT id, {start}, {end}, 'green roof' FROM annotation_answer WHERE id NOT IN (SELECT answer_id FROM annotation_span)
"""


def create(tasks):
    create_campaign(ensure_owner(), progress=SILENT, pairs_file=ContentFile(pairs_csv(tasks), "pairs.csv"), **CAMPAIGN)


@transaction.atomic
def answer_first(tasks):
    campaign = Campaign.objects.get()
    rater = campaign.participants.create(state="finished")
    script = STATEMENTS.format(rater=rater.pk, campaign=campaign.pk, tasks=tasks, start=SPAN[0], end=SPAN[1])
    with connection.cursor() as cursor:
        for statement in script.split(";"):
            cursor.execute(statement)
