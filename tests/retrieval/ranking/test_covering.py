import numpy as np
import pytest

from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import text_key
from retrieval.encoders.vector_rows import save_vectors
from retrieval.models.vectors import Vector
from retrieval.picture_text.store import Line, save_lines
from retrieval.ranking.bank import load_bank
from retrieval.ranking.covering import covered_concepts
from retrieval.ranking.passages import without_punctuation
from retrieval.ranking.references import REFERENCES
from retrieval.ranking.shortlist import Shortlist
from tests.factories.bank import make_entries

pytestmark = pytest.mark.usefixtures("db", "tiny_models")


def covers(caption, concepts, language="en", labels=(), matches=()):
    """What one picture covers. Its pixels match the first concepts by `matches`, and other texts by 0.1 ± 0.05."""
    [entry] = make_entries(1, caption=caption)
    save_lines({entry.image_id: [Line(label, 0.9, 0.1) for label in labels]})
    cosines = {text: 0.05 + 0.1 * (number % 2) for number, text in enumerate([*REFERENCES, *concepts])}
    cosines.update(zip(concepts, matches, strict=False))
    keys = [text_key(without_punctuation(text)) for text in cosines]
    vectors = np.array([[cosine, np.sqrt(1 - cosine**2)] for cosine in cosines.values()])
    save_vectors(find_encoder(), Vector.Kind.TEXT, keys, vectors)
    save_vectors(find_encoder(), Vector.Kind.IMAGE, [entry.image_id], np.array([[1.0, 0.0]]))
    shortlist = Shortlist((entry.image_id,), (), tuple(concepts), np.zeros((0, 1)), np.zeros((0, 1)), None, 1)
    [[covered]] = covered_concepts([shortlist], load_bank(), find_encoder(), language)
    return covered


def test_a_caption_covers_only_what_it_names():
    concepts = ["wave", "seismic wave", "The seismometer", "sound wave", "medium"]
    caption = "Seismic waves, as two seismometers recorded them without any sound"
    assert covers(caption, concepts, matches=[0, 0, 0, 0.9]) == {"wave", "seismic wave", "The seismometer"}


def test_labels_in_the_picture_name_concepts():
    assert covers("", ["optic nerve", "retina", "lens"], labels=["Retina", "Optic", "nerve"]) == {
        "optic nerve",
        "retina",
    }


def test_a_caption_names_a_concept_in_any_inflection():
    caption = "Zwei Fledermäuse jagen in der Nacht über dem Wasser nach kleinen Motten"
    assert covers(caption, ["Fledermaus", "Delfin"], "de") == {"Fledermaus"}


def test_across_languages_a_short_word_is_no_evidence():
    caption = "A gift is lying on the table beside a graph of the amplitude of the wave"
    assert covers(caption, ["Gift", "Amplitude"], "de") == {"Amplitude"}


@pytest.mark.parametrize(
    ("concepts", "matches", "expected"),
    [
        (["cochlea", "eardrum"], [0.4, 0.35], {"cochlea"}),
        (["cochlea", "eardrum"], [0.25, 0.1], set()),
        (["Marie Curie", "radium"], [0.4, 0.35], set()),
        ([], [], set()),
    ],
)
def test_pixels_cover_one_clear_match_that_is_no_name(concepts, matches, expected):
    assert covers("", concepts, matches=matches) == expected
