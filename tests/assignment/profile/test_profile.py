from itertools import combinations

import numpy as np
import pytest

from assignment.profile.similarity import best_places, concepts_reached
from retrieval.models.books import Subsection
from tests.factories.books import book_from_json, make_book

AXES = np.eye(4)


def test_each_picture_goes_to_the_subsection_of_its_closest_phrase():
    found, chance = best_places(AXES[[0, 2, 3]], [AXES[:1], AXES[1:], AXES[:0]])
    assert (found.tolist(), chance.tolist()) == ([1, 2, 0], [0.75, 2.25, 0])


def test_concepts_reached_and_their_chance_level_match_enumeration():
    mentions = [{0}, set(), {0, 1}, {2}]
    reached, chance = concepts_reached(np.array([[0.2, 0.9, 0.5, 0.1]]), AXES, mentions)
    assert reached[:5] == pytest.approx([0, 2 / 3, 2 / 3, 1, 1])
    for k in range(1, 5):
        assert chance[k - 1] == pytest.approx(np.mean([len(set().union(*c)) / 3 for c in combinations(mentions, k)]))


def test_the_profile_counts_the_text_and_follows_corrected_concepts(api, editor_client, tiny_models, run_jobs):
    make_book(sections=2, subsections=2, paragraphs=2, figures=1)
    make_book("sums", sections=1, subject="Mathematics", figures=0)
    url = "/api/books/cells/profile/"
    profile = api.get(url).json()
    assert [list(row.values()) for row in profile["sizes"]] == [
        ["Cells", 1, 2, 4, 4],
        ["All math books here", 1, 1, 2, 0],
        ["All science books here", 1, 2, 4, 4],
        ["All books here", 2, 3, 6, 4],
    ]
    assert [part["mean"] for part in profile["q1"].values()] == pytest.approx([2, 2, 4 / 3])
    assert (profile["q2"]["table"], profile["q3"]) == ([], None)

    editor_client.post("/books/cells/profile/")
    run_jobs()
    profile = api.get(url).json()
    assert (profile["q3"]["pictures"], sum(profile["q3"]["shares"]), profile["q4"]["shares"][-1]) == (4, 1, 1)
    assert "Does a picture fit only its own subsection?" in editor_client.get("/books/cells/profile/").text
    for name in "q1.svg", "q2.svg", "q3.pdf", "q4.svg":
        assert editor_client.get(f"/books/cells/profile/{name}").content.startswith((b"<?xml", b"%PDF"))

    Subsection.objects.update(concepts=["passage"])
    profile = api.get(url).json()
    assert (profile["q1"]["concepts_per_subsection"]["mean"], profile["q3"]) == (1, None)


def test_a_bare_book_has_a_profile_without_errors(api, editor_client, run_jobs):
    section = {"id": "1", "title": "One", "subsections": [{"id": "a", "title": "Hm", "paragraphs": ["So it is."]}]}
    book_from_json({"title": "Bare", "sections": [section]})
    assert "no figures of its own" in editor_client.get("/books/bare/profile/").text
    assert "too few subsections" in editor_client.get("/books/bare/profile/text/").text
    assert [editor_client.get(f"/books/bare/profile/q{n}.svg").status_code for n in (1, 2, 3)] == [200, 200, 404]
    api.post("/api/books/bare/profile/")
    assert "no figures of its own" in run_jobs(may_fail=True)[0].error
