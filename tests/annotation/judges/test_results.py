import io
import zipfile

import numpy as np
import pytest

from annotation.campaigns.states import close
from annotation.judges import operations
from annotation.judges.asking import SectionQuestions
from annotation.judges.assisted import why_not_assisted
from annotation.judges.results import get_table
from annotation.results.files import methods
from tests.factories.judges import sampled_campaign
from tests.factories.stats import RELEVANCE, rate, rows_of, study_of

RATED = 12
FURTHER = 8
QUESTIONS = [
    {
        "key": "local_relevance",
        "text": "Relevant?",
        "choices": [{"value": RELEVANCE[score], "score": score} for score in (1, 2, 3)],
    }
]


def score_of_joint(key):
    return 1 + int(key.partition(".")[2]) % 3


@pytest.fixture
def judge(researcher, run_jobs):
    """People give Local 3 and Joint `score_of_joint`. The model does so for the one picture in which they differ."""
    campaign = sampled_campaign(researcher, RATED + FURTHER, RATED, protocol="paper", raters_per_item=1)
    campaign.questions = QUESTIONS
    campaign.save()
    added = operations.add_judge(campaign, researcher, "Stand-in", further_sections=FURTHER)
    run_jobs()
    added.refresh_from_db()
    for section in added.sections.all():
        questions = SectionQuestions(added, section)
        of_joint = section.pictures.get(system="Joint", subsection__endswith="/2").image
        for ask in questions.asks:
            score = score_of_joint(section.key) if ask.pictures[0].image == of_joint else 3
            questions.store({ask.fields[0].name: RELEVANCE[score]})
    return added


def rate_sections(campaign, count):
    for item in campaign.items.order_by("position")[:count]:
        rate(campaign, item.position, Local=3, Joint=score_of_joint(item.passage.key))


def test_a_judge_narrows_the_interval_once_the_campaign_is_closed(judge, researcher_client):
    campaign = judge.campaign
    rate_sections(campaign, RATED)
    assert "once the campaign is closed" in why_not_assisted(study_of(campaign), judge)
    assert get_table(study_of(campaign), "model_assisted").rows == []

    close(campaign)
    [people] = rows_of(campaign)
    [row] = get_table(study_of(campaign), "model_assisted").records()
    assert (row["first"], row["sections"], row["further_sections"]) == ("Local", RATED, FURTHER)
    assert row["people_ci_low"] == people["section_ci_low"]
    assert row["correlation"] == pytest.approx(1)
    assert row["assisted_ci_high"] - row["assisted_ci_low"] < row["people_ci_high"] - row["people_ci_low"]
    gaps = np.array([3 - score_of_joint(section.key) for section in judge.sections.exclude(item=None)])
    further = np.array([3 - score_of_joint(section.key) for section in judge.sections.filter(item=None)])
    assert row["assisted_difference"] == pytest.approx(gaps.mean() + row["weight"] * (further.mean() - gaps.mean()) / 2)

    part = researcher_client.get("/campaigns/pilot/judges/results/").text
    assert "assisted by Stand-in (a model)" in part
    archive = zipfile.ZipFile(
        io.BytesIO(researcher_client.get("/campaigns/pilot/results/files/replication.zip").getvalue())
    )
    naming_it = [name for name in archive.namelist() if b"Stand-in" in archive.read(name)]
    assert naming_it == [
        "results/methods.txt",
        "model_judges/pilot/model_answers.csv",
        "model_judges/model_agreement.csv",
        "model_judges/model_assisted.csv",
    ]
    paragraph = archive.read("results/methods.txt").decode()
    assert "one model judge: “Stand-in” (answers uploaded; 20 of 20 sections judged)" in paragraph
    assert "prediction-powered intervals from the further sections of “Stand-in”" in paragraph

    signature = study_of(campaign).signature
    judge.sections.filter(position=0).update(finished=False)
    assert "judged all its sections" in why_not_assisted(study_of(campaign), judge)
    operations.delete_judge(judge)
    assert study_of(campaign).signature == signature


def test_an_unfinished_campaign_has_agreement_but_no_assisted_interval(judge):
    campaign = judge.campaign
    rate_sections(campaign, 3)
    rate(campaign, 0, Local=1)
    close(campaign)
    study = study_of(campaign)
    assert "People rated 3 of their 12 sections" in why_not_assisted(study, judge)
    assert "Stand-in" in methods(study)
    assert "prediction-powered" not in methods(study)

    # The first raters differ from the model only on Joint's first picture, and the second rater on both pictures.
    differing = sum(score_of_joint(item.passage.key) != 3 for item in campaign.items.order_by("position")[:3]) + 2
    [row] = get_table(study, "model_agreement").records()
    assert (row["units"], row["people_units"], row["people_pairwise"]) == (12, 2, 0)
    assert row["model_pairwise"] == pytest.approx(1 - differing / 14)
