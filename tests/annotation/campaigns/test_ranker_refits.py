"""From a closed campaign to a run. The raters are simulated: they like exactly the pictures that have a caption."""

import pytest

from annotation.campaigns import states
from annotation.campaigns.editing import create_campaign
from assignment.curation.revisions import curation_of
from assignment.runs.assign import assign
from assignment.runs.plan import Plan
from enrich_site.errors import InputError
from retrieval.models.refits import RatingSet, Refit
from retrieval.ranking.confidence import WEIGHTS
from retrieval.refitting.creating import delete_refit, queue_refit
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.rater import make_participant, record_page
from tests.factories.runs import make_run

RATED = [f"1.{number}" for number in range(1, 13)]


def test_ratings_refit_the_ranker_into_a_named_system(
    researcher, researcher_client, api, tiny_models, run_jobs, monkeypatch
):
    for name in WEIGHTS:  # a ranker that cannot tell any two pictures apart
        monkeypatch.setitem(WEIGHTS, name, 0.0)
    book = make_book(sections=13, paragraphs=1, figures=0)
    liked = make_entries(3, caption="Photo {}")
    disliked = make_entries(3, first_seed=10)
    runs = [make_run(book, "local", liked, sections=RATED), make_run(book, "joint", disliked, sections=RATED)]
    campaign = create_campaign(researcher, "Study", runs=[run.pk for run in runs])
    run_jobs()
    campaign.refresh_from_db()
    states.launch(campaign)
    rater = make_participant(campaign)
    for item in campaign.items.all():
        record_page(rater, item, {"local_relevance": "relevant"}, system="Local")
        record_page(rater, item, {"local_relevance": "irrelevant"}, system="Joint")
    states.close(campaign)

    queue_refit(researcher, "teachers", RatingSet.objects.get())
    run_jobs()
    refit = Refit.objects.get()
    assert (refit.effect["sections"], refit.effect["before"], refit.effect["notes"]) == (12, 50, [])
    assert refit.effect["after"] > 90
    assert refit.label in researcher_client.get("/books/cells/curate/").text

    def run_on(book, section, **options):
        [run] = assign(book, Plan(sections=[section], per_subsection=1, **options))
        return run

    unseen = run_on(book, "1.13", ranker="teachers")
    assert unseen.label == "Enrich, teachers"
    assert set(unseen.placements.values_list("image", flat=True)) <= {entry.image_id for entry in liked}
    assert unseen.system != run_on(book, "1.13").system
    copy = make_book("copy", sections=1, paragraphs=1, figures=0)
    for seen in (book, copy):
        assert run_on(seen, "1.1", ranker="teachers").label == "Enrich, teachers, on text it learned from"

    assert api.post("/api/books/copy/curation/suggest/", {"ranker": "teachers"}).status_code == 202
    run_jobs()
    assert curation_of(copy).bank == {"ranker": "teachers"}

    delete_refit(refit, researcher)
    with pytest.raises(InputError, match="no refitted ranker “teachers”"):
        run_on(book, "1.13", ranker="teachers")
