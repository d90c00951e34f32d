"""The matches here are simulated: people always match a paragraph's short last sentence."""

import numpy as np
import pytest
from scipy import stats

from enrich_site.errors import InputError
from retrieval.alignment import joint
from retrieval.alignment.aligners import load_aligner
from retrieval.alignment.evaluation import evaluate
from retrieval.alignment.refits import aligner_choices
from retrieval.alignment.sources import load_articles, scorable_articles
from retrieval.alignment.truth import save_truth
from retrieval.models.alignment import Analysis, Match
from retrieval.models.refits import Refit
from retrieval.refitting.creating import queue_refit
from retrieval.refitting.held_out import Judgements, held_out_effect
from tests.factories.bank import make_entries

pytestmark = pytest.mark.usefixtures("tiny_models")


def simulated_truth(reader, articles, key="Secret study"):
    entries = make_entries(4)
    matches = []
    for article in range(articles):
        texts = [
            f"For example, Ada Lovelace and Charles Babbage built a tall engine of {article} brass wheels.",
            f"It stood in a long hall in London, with {article} others beside it.",
            f"But so {article}",
        ]
        for entry in entries:
            for position, text in enumerate(texts):
                place = {"article": f"Article {article}", "paragraph": article, "position": position}
                matches.append(Match(**place, text=text, image=entry.image, matched=position == 2))
    return save_truth(key, key, [reader], matches)


def articles_of(truth):
    return load_articles(truth, scorable_articles(truth))


@pytest.fixture
def refit(researcher, run_jobs):
    queued = queue_refit(researcher, "ours", simulated_truth(researcher, 20))
    run_jobs()
    return Refit.objects.get(pk=queued.pk)


def test_no_section_is_scored_by_a_fit_that_saw_it():
    gains = np.random.default_rng(0).uniform(0, 0.5, 12)

    def agreement(section, learned):
        assert section not in learned
        return 0.25 + (gains[section] if learned else 0)

    effect = held_out_effect(Judgements(range(12), [], list, agreement, set(), []))
    interval = stats.ttest_1samp(100 * gains, 0).confidence_interval()
    assert effect["before"] == 25
    assert (effect["gain"], effect["low"], effect["high"]) == pytest.approx((100 * gains.mean(), *interval))


def test_a_refit_that_gains_is_an_aligner_until_it_is_deleted(refit, api, researcher_client, run_jobs):
    assert refit.verdict.startswith("Better than the built-in aligner: +")
    assert refit.verdict in researcher_client.get("/training/").text
    assert load_aligner("ours", articles_of(refit.truth)).weights == refit.weights != joint.WEIGHTS

    reading = f"/alignment/truths/{refit.truth_id}/1/?by=ours"
    researcher_client.post(reading)
    run_jobs()
    assert {guess["row"] for guess in Analysis.objects.get().result["guesses"] if guess["rank"] == 1} == {2}

    assert api.delete(f"/api/training/refits/{refit.pk}/").status_code == 204
    assert "ours" not in aligner_choices()
    assert not Analysis.objects.exists()


def test_it_is_not_evaluated_on_what_it_learned_from(refit, researcher):
    with pytest.raises(InputError, match="has learned from these articles"):
        evaluate(articles_of(refit.truth), ["ours"], [])
    result = evaluate(articles_of(simulated_truth(researcher, 23, "A longer copy")), ["ours", "clip"], [])
    assert result["articles"] == 3
    assert "Articles left out, since a refit learned from them: 20." in result["notes"]


def test_others_see_its_gain_but_not_its_campaign(refit, researcher_client, outsider_client):
    assert "Secret study" in researcher_client.get(refit.get_absolute_url()).text
    for path in (refit.get_absolute_url(), "/training/", "/api/training/refits/"):
        page = outsider_client.get(path).text
        assert "Better than" in page and "Secret study" not in page
    assert outsider_client.post(f"/training/refits/{refit.pk}/delete/").status_code == 403
    outsider_client.post("/training/refits/new/", {"name": "stolen", "source": f"truth-{refit.truth_id}"})
    assert outsider_client.post("/api/training/refits/", {"name": "stolen", "truth": refit.truth_id}).status_code == 400
    assert Refit.objects.count() == 1


def test_with_few_sections_nothing_is_offered(researcher, api, outsider_client, run_jobs):
    made = api.post("/api/training/refits/", {"name": "ours", "truth": simulated_truth(researcher, 9).pk}).json()
    run_jobs()
    shown = api.get(f"/api/training/refits/{made['id']}/").json()
    assert shown["verdict"].startswith("Too few sections to tell")
    assert (shown["offered"], shown["weights"]) == (False, None)
    assert "ours" not in aligner_choices()
    assert outsider_client.get(f"/training/refits/{made['id']}/").status_code == 404


def test_without_a_gain_nothing_is_offered(researcher, run_jobs):
    truth = simulated_truth(researcher, 10)
    truth.matches.update(matched=True)  # Then every aligner is always right.
    queue_refit(researcher, "ours", truth)
    run_jobs()
    assert Refit.objects.get().verdict.startswith("No gain shown over the built-in aligner: +0.0 points")
    assert "ours" not in aligner_choices()


@pytest.mark.parametrize("name", ["ours", "clip", "Enrich", "two words"])
def test_a_name_must_be_free(researcher, api, name):
    truth = simulated_truth(researcher, 1)
    queue_refit(researcher, "ours", truth)
    assert api.post("/api/training/refits/", {"name": name, "truth": truth.pk}).status_code == 400
    assert Refit.objects.count() == 1
