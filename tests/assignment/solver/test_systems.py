"""The systems on random scores, against the paper's equations written out naively."""

import itertools
from collections import Counter

import numpy as np
import pytest

from assignment.solver.sections import ScoredSection, Unit
from assignment.solver.systems import FITS, SYSTEMS, Settings, choose_freely
from retrieval.ranking.shortlist import Phrase, Shortlist

IMAGES = "abcdefgh"
CONCEPTS = "uvwxyz"
TAU = 0.15
BETA = 0.3


def random_shortlist(seed, confidence=None):
    rng = np.random.default_rng(seed)
    phrases = tuple(Phrase(at // 3, at % 3, 0, 1, tuple(np.flatnonzero(rng.random(6) < 0.25))) for at in range(9))
    sim = rng.dirichlet(np.full(len(IMAGES), 0.5), len(phrases))
    relevance = sim.reshape(3, 3, -1).sum(axis=1)
    confidence = relevance / 3 if confidence is None else np.array(confidence)
    return Shortlist(tuple(IMAGES), phrases, tuple(CONCEPTS), sim, relevance, confidence, len(IMAGES))


def section_of(shortlist, budgets=(2, 0, 1), tau=TAU):
    return ScoredSection(shortlist, [Unit(at, None, budget) for at, budget in enumerate(budgets)], tau)


class Naive:
    def __init__(self, shortlist):
        self.rows = list(zip(shortlist.phrases, shortlist.sim, strict=True))

    def similarity(self, images, unit=None):
        return sum(sim[IMAGES.index(i)] for i in images for t, sim in self.rows if unit in (None, t.subsection))

    def cov(self, concept, image, unit=None):
        rows = [(t, sim) for t, sim in self.rows if unit in (None, t.subsection)]
        return any(concept in t.concepts and sim[IMAGES.index(image)] > TAU for t, sim in rows)

    def coverage(self, images, unit=None):
        return sum(any(self.cov(c, image, unit) for image in images) for c in range(len(CONCEPTS)))

    def g(self, images):
        redundancy = sum(self.cov(c, image) for c in range(len(CONCEPTS)) for image in images) - self.coverage(images)
        return self.coverage(images) - redundancy


@pytest.mark.parametrize("seed", range(10))
def test_local_takes_each_subsections_best(seed):
    shortlist = random_shortlist(seed)
    best = [sorted(IMAGES, key=lambda i: -Naive(shortlist).similarity([i], unit)) for unit in range(3)]
    picks = SYSTEMS["local"]([section_of(shortlist)], Settings())
    assert [(pick.unit, pick.image) for pick in picks] == [(0, best[0][0]), (0, best[0][1]), (2, best[2][0])]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("system", ["global", "joint"])
def test_global_and_joint_choose_greedily_and_place_best(system, seed):
    naive = Naive(shortlist := random_shortlist(seed))

    def merit(similarity, coverage):
        return (coverage, similarity) if system == "global" else (similarity + BETA * coverage,)

    chosen = []
    for _ in range(3):
        extended = [[*chosen, image] for image in IMAGES if image not in chosen]
        chosen = max(extended, key=lambda images: merit(naive.similarity(images), naive.g(images)))

    def placing(pairs):
        return merit(*(sum(f([image], unit) for unit, image in pairs) for f in (naive.similarity, naive.coverage)))

    best = max((set(zip((0, 0, 2), order, strict=True)) for order in itertools.permutations(chosen)), key=placing)
    assert {(pick.unit, pick.image) for pick in SYSTEMS[system]([section_of(shortlist)], Settings(BETA))} == best


@pytest.mark.parametrize("system", ["global", "joint"])
def test_the_defaults_do_not_depend_on_how_large_sim_is(system):
    shortlist = random_shortlist(1)
    in_larger_bank = Shortlist(**{**vars(shortlist), "sim": shortlist.sim / 1024})
    sections = [section_of(one, tau=None) for one in (shortlist, in_larger_bank)]
    small, large = ([pick[:3] for pick in SYSTEMS[system]([section], Settings())] for section in sections)
    assert small == large and any(sections[1].covers)


def test_enrich_repeats_no_picture_and_fills_a_fixed_budget():
    picks = SYSTEMS["enrich"]([section_of(random_shortlist(0), (2, 1, 1))] * 2, Settings())
    assert sorted(pick.image for pick in picks) == list(IMAGES)
    assert Counter(pick[:2] for pick in picks) == {(s, u): 1 + (u == 0) for s in (0, 1) for u in (0, 1, 2)}


def test_enrich_leaves_empty_what_nothing_fits():
    confidence = np.full((3, len(IMAGES)), FITS / 2)
    confidence[2, 4] = 0.9
    picks = choose_freely([section_of(random_shortlist(0, confidence), (1, 1, 2))])
    assert [(pick.unit, pick.image) for pick in picks] == [(2, "e")]
