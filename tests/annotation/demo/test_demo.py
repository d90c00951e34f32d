import pytest

from annotation.demo.jobs import build_demo
from annotation.models.answers import Answer
from annotation.models.campaigns import Campaign
from assignment.models.runs import Run
from enrich_site.errors import InputError
from enrich_site.progress import SILENT
from retrieval.models.books import Book, Citation, Figure, Subsection
from retrieval.models.images import Entry, Image


def test_the_demo_survives_a_failed_download_and_builds_once(researcher, researcher_client, tiny_models, settings):
    encoder = settings.ENCODER
    settings.ENCODER = str(settings.DATA_DIR / "not-there" / "at-all")
    with pytest.raises(InputError, match="could not be downloaded"):
        build_demo(SILENT, user_id=researcher.pk)
    settings.ENCODER = encoder
    result = build_demo(SILENT, user_id=researcher.pk)
    assert build_demo(SILENT, user_id=researcher.pk) == result

    assert Book.objects.get().sections.count() == 4
    assert all(len(subsection.concepts) >= 3 for subsection in Subsection.objects.all())
    assert Figure.objects.count() == Citation.objects.filter(bracketed=True).count() == 12
    assert Subsection.objects.filter(figures=None).count() == 4  # They leave an editor something to do.
    assert Image.objects.values("group").distinct().count() == Image.objects.count() >= 30
    assert all(entry.caption and entry.alt and entry.terms.free for entry in Entry.objects.all())
    placed = {run.system.method: run.placements.count() for run in Run.objects.all()}
    assert placed == dict.fromkeys(["gold", "local", "global", "joint", "enrich"], 12)
    assert Run.objects.count() == 5
    campaign = Campaign.objects.get()
    assert (campaign.state, campaign.items.count(), Answer.objects.count()) == ("open", 4, 0)
    assert researcher_client.get(result.url).status_code == 200
