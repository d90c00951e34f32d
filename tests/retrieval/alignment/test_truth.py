import pytest

from enrich_site.errors import InputError
from retrieval.alignment.match_files import matches_of, read_rows
from retrieval.alignment.sources import article_titles, load_articles
from retrieval.alignment.truth import save_truth
from retrieval.bank.store import NewPicture
from retrieval.models.alignment import GroundTruth, Match
from tests.factories.bank import photo, store

JUDGED = """article,paragraph,sentence,image,matched
Reims,1,Two towers rise.,reims/west.jpg,yes
Reims,1,It was costly.,reims/west.jpg,no
Reims,1,Two towers rise.,rose.jpg,no
Reims,2,"A rose, in glass.",rose.jpg,yes
"""


@pytest.fixture(autouse=True)
def pictures(db):
    names = ["reims/west.jpg", "rose.jpg", "a/nave.jpg", "b/nave.jpg"]
    return store(*(NewPicture(name, photo(n), caption=f"Of {name}") for n, name in enumerate(names)))


def read_matches(data, name):
    return matches_of(read_rows(data, name), name)


def article_of(text, encoding="utf-8"):
    truth = save_truth("key", "Name", [], read_matches(text.encode(encoding), "m.csv"))
    (article,) = load_articles(truth, article_titles(truth))
    return article


def named(article, pairs):
    return {(article.texts[row], article.pictures[column].name) for row, column in pairs}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (JUDGED, "utf-8"),
        (JUDGED.replace("Reims,1,Two towers rise.,rose", "REIMS,１,Two\xa0towers rise.,rose"), "utf-8"),
        (JUDGED.replace("yes", "TRUE").replace(",no", ",0").replace("reims/west", "West"), "utf-16"),
        ("My matches\n\n" + JUDGED.replace(",", ";").replace("rose;", "rose,").replace("image", "Picture"), "cp1252"),
    ],
)
def test_a_file_of_verdicts_becomes_an_article(text, encoding):
    article = article_of(text, encoding)
    assert article.texts == ["Two towers rise.", "It was costly.", "A rose, in glass."]
    assert named(article, article.matched) == {
        ("Two towers rise.", "reims/west.jpg"),
        ("A rose, in glass.", "rose.jpg"),
    }
    assert len(article.shown) == 4
    assert sorted(article.captions) == ["Of reims/west.jpg", "Of rose.jpg"]


def test_true_pairs_alone_give_no_paragraph_candidates(pictures):
    article = article_of(f"article,sentence,image\nReims,It was costly.,\nReims,A nave.,{pictures[2].image_id}\n")
    assert (article.texts, article.shown) == (["It was costly.", "A nave."], set())
    assert named(article, article.matched) == {("A nave.", "a/nave.jpg")}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Reims,3,A door.,door.jpg,yes", "no picture is named “door.jpg”"),
        ("Reims,3,A nave.,nave.jpg,yes", "several pictures are named"),
        ("Reims,3,A door.,rose.jpg,maybe", "“matched” must be yes or no"),
        ("Reims,3,A door.,,yes", "the sentence is matched, but no image"),
        ("Reims,3,,rose.jpg,yes", "the sentence is empty"),
        ("Reims,1,Two towers rise.,rose.jpg,yes", "an earlier line says the opposite"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    with pytest.raises(InputError, match=f"m.csv, line 6: {cause}"):
        read_matches((JUDGED + row).encode(), "m.csv")


def test_saving_again_replaces_the_matches_and_keeps_the_address():
    first = save_truth("key", "Name", [], read_matches(JUDGED.encode(), "m.csv"))
    again = save_truth("key", "Name", [], read_matches(JUDGED.encode(), "m.csv")[:1])
    assert (again.pk, Match.objects.count(), GroundTruth.objects.count()) == (first.pk, 1, 1)
