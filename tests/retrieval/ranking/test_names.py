import numpy as np
import pytest

from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import text_vectors
from retrieval.ranking import portraits
from retrieval.ranking.names import FEATURES, compare_names, name_features, read_caption, shows_another_person
from retrieval.ranking.names_in_text import MentionedNames, find_names
from retrieval.ranking.scoring import subsections_of
from tests.factories.books import book_from_markdown

X_RAYS = "In 1895 Wilhelm Röntgen found rays that pass through flesh."


def features_of(caption, text, language="en", portrait=0.0):
    mentioned = MentionedNames([text])
    return np.array(compare_names(read_caption(caption, language, portrait), mentioned, mentioned))


@pytest.mark.parametrize(
    ("caption", "language", "portrait"),
    [
        ("A portrait of Wilhelm Wundt is shown.", "en", 0),
        ("Wilhelm Wundt (1832–1920), a psychologist", "en", 0),
        ("Photograph (a) shows Wilhelm Wundt.", "en", 0.9),
        ("Photo of Clayton M. Christensen.", "en", 0.9),
        ("A photograph of Sitting Bull.", "en", 0.9),
        ("Darwin in old age", "en", 0.9),
        ("Porträt des Psychologen Wilhelm Wundt", "de", 0),
        ("Retrato de Santiago Ramón y Cajal", "es", 0),
    ],
)
def test_a_portrait_of_someone_else_is_struck_out(caption, language, portrait):
    assert shows_another_person(features_of(caption, X_RAYS, language, portrait))


@pytest.mark.parametrize(
    ("caption", "text"),
    [
        ("Portrait of Wilhelm Conrad Roentgen", X_RAYS),
        ("Portrait of Wilhelm Rontgen", "Mit Röntgens Entdeckung begann die Radiologie."),
        ("Portrait of Isaac Newton", "Newton’s laws describe motion."),
        ("Portrait of Galileo Galilei", "The moons were seen by Galileo."),
        ("Portrait of Nicolaus Copernicus", "Nikolaus Kopernikus rückte die Sonne in die Mitte."),
        ("Portrait of Sigmund Freud", "The Freudian view stresses childhood."),
    ],
)
def test_a_name_is_matched_across_its_forms(caption, text):
    features = features_of(caption, text, portrait=1)
    assert features[FEATURES.index("subject shared")] == 1
    assert not shows_another_person(features)


@pytest.mark.parametrize(
    ("caption", "text", "portrait"),
    [
        ("A microscope of Ernst Abbe (1840–1905)", X_RAYS, 0),
        ("Smiling Woman", X_RAYS, 1),
        ("Photo of Mount Fuji", X_RAYS, 0),
        ("Portrait of a woman in Kenya", X_RAYS, 1),
        ("Portrait of a Maasai woman", X_RAYS, 1),
        ("Portrait of Anna Ludwig, the wife of Röntgen", X_RAYS, 1),
        ("Portrait of Wilhelm Röntgen", "В 1895 году Рентген открыл новые лучи.", 1),
    ],
)
def test_an_uncertain_case_is_not_struck_out(caption, text, portrait):
    assert not shows_another_person(features_of(caption, text, portrait=portrait))


@pytest.mark.parametrize(
    ("caption", "language"),
    [
        ("A bat in flight. Photo by Wilhelm Wundt.", "en"),
        ("A bat (credit: modification of work by John F. Smith/Flickr)", "en"),
        ("Eine Fledermaus im Flug. Foto: Maria Huber", "de"),
        ("Cladogram of the primates. Skulls are shown.", "en"),
        ("The axes are labeled Total Cost and Units Sold.", "en"),
        ("Die Schallwelle trifft auf das Trommelfell im Ohr.", "de"),
        ("", ""),
    ],
)
def test_what_is_no_name(caption, language):
    assert find_names(caption, language) == []


def test_features_for_a_book(db):
    book = book_from_markdown(f"# Rays\n\n## Light\n\n### Finding\n\n{X_RAYS}\n\n### Uses\n\nBones cast shadows.")
    subsections = subsections_of(list(book.sections.all()))
    captions = ["Portrait of Wilhelm Wundt", "", "Portrait of Wilhelm Röntgen"]
    candidates = np.array([[2, 0, 1], [0, 1, 2]])
    features = name_features(subsections, candidates, captions, "en", np.array([0, 0.75, 1]))
    assert shows_another_person(features).tolist() == [[False, True, False], [True, False, False]]
    assert features[..., FEATURES.index("shared")].tolist() == [[1, 0, 0], [0, 0, 0]]
    assert features[..., FEATURES.index("nameless portrait")].tolist() == [[0, 0, 0.75], [0, 0.75, 0]]


def test_a_picture_is_a_portrait_by_its_nearest_description(db, tiny_models, monkeypatch):
    monkeypatch.setattr(portraits, "logit_scale", lambda _: 1e6)
    encoder = find_encoder()
    pictures = text_vectors(encoder, ["a portrait of a person", "a map"])
    assert portraits.portrait_chances(pictures, encoder) == pytest.approx([1, 0], abs=0.01)
