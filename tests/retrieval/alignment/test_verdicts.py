import numpy as np
import pytest
from scipy import stats

from retrieval.alignment.articles import Article, ArticlePicture, Sentence
from retrieval.alignment.evaluation import DECIDING_CELL, paired_leads
from retrieval.alignment.tables import measure
from retrieval.alignment.verdicts import evaluation_verdict


def leads_of(**hits_of_method):
    """Each article has one picture, whose sentence is the first of two. A hit scores that one higher."""
    cells = {}
    for method, hits in hits_of_method.items():
        sentences = [Sentence("Right.", 0, 0), Sentence("Wrong.", 0, 1)]
        articles = [Article(str(n), sentences, [ArticlePicture(str(n))], {(0, 0)}, set()) for n in range(len(hits))]
        scores = iter(np.array([[hit], [0.5]]) for hit in hits)
        for cell in measure(articles, lambda article, scores=scores: next(scores), entire_set=False):
            if (cell.direction, cell.measure, cell.level, cell.sentences) == DECIDING_CELL:
                cells[method, ""] = cell
    return paired_leads(cells)


def test_a_lead_is_paired_although_the_separate_intervals_overlap():
    clip = [1] * 20 + [0] * 20
    vilt = [1] * 26 + [0] * 14
    [lead] = leads_of(clip=clip, vilt=vilt)
    assert (lead["low"], lead["high"]) == pytest.approx(stats.ttest_rel(vilt, clip).confidence_interval())
    assert evaluation_verdict({"leads": [lead]}).main == "ViLT finds a picture's sentence more often than CLIP."


def test_the_same_lead_on_other_pictures_is_within_the_noise():
    leads = leads_of(clip=[0] * 20 + [1] * 20, enrich=[1] * 26 + [0] * 14, vilt=[0] * 40)
    verdict = evaluation_verdict({"leads": leads})
    assert verdict.main == "Enrich (no captions) is ahead of CLIP, but its lead is within the noise."
    assert [lead.is_clear for lead in verdict.leads] == [False, True]


def test_no_verdict_without_a_rival_enough_pictures_or_paired_intervals():
    assert "only one aligner" in evaluation_verdict({"leads": leads_of(clip=[1] * 30)}).main
    assert "Too few pictures" in evaluation_verdict({"leads": leads_of(clip=[1] * 19, vilt=[0] * 19)}).main
    assert "Evaluate again" in evaluation_verdict({"cells": []}).main
