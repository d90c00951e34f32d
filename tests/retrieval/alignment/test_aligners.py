import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from django.core.management import CommandError, call_command

from retrieval.alignment import joint
from retrieval.alignment.aligners import load_aligner
from retrieval.alignment.aligners.base import Aligner
from retrieval.alignment.aligners.vilt import Vilt
from retrieval.alignment.articles import Article, ArticlePicture, Sentence
from retrieval.alignment.evaluation import evaluate
from retrieval.alignment.methods import ALIGNERS, AlignerEntry, CaptionUse
from retrieval.alignment.screening import guess_sentences, score_pairs
from retrieval.alignment.sources import load_articles, scorable_articles, section_articles, with_captions
from retrieval.captions.sets import save_captions
from retrieval.encoders.networks import ImageTextEncoder
from retrieval.encoders.registry import find_sentence_encoder
from retrieval.encoders.runtime import Batcher
from retrieval.encoders.sentences import SentenceEncoder
from retrieval.encoders.store import text_key
from retrieval.models.books import Figure, Paragraph
from retrieval.models.images import Image
from retrieval.models.vectors import Vector
from retrieval.picture_text.store import Line, save_lines
from retrieval.pixels.files import open_pixels
from tests.factories.align import CITING_BOOK, citing_book, plant_vectors, similarities_of
from tests.factories.bank import photo_pixels
from tests.factories.ranking import LAYERS, tiny_sentence_encoder, tiny_tokenizer


@pytest.fixture
def book(db, tiny_models):
    return citing_book()


@pytest.fixture
def articles(book):
    return load_articles(book, scorable_articles(book), scoring=True)


def align(*arguments):
    call_command("align", "earth", *arguments, stdout=(output := io.StringIO()))
    return list(csv.DictReader(io.StringIO(output.getvalue())))


def test_only_bracketed_citations_of_the_own_section_are_scored_and_they_leave_no_trace(articles):
    pairs = {(one.texts[row], one.pictures[column].caption) for one in articles for row, column in one.matched}
    assert pairs == {
        ("Glowing lava pours from the crater of Mount Etna.", "Lava pours from the crater of Etna."),
        ("A plume of ash grounded flights in Iceland.", "A plume of ash above Iceland."),
        ("A glacier carves its valley into a trough.", "A glacier in its valley."),
    }
    assert not [text for one in articles for text in one.texts if "figure" in text.lower()]


def test_moving_the_figures_changes_no_score(book):
    first, second = (line for line in CITING_BOOK.splitlines() if "etna.jpg" in line or "plume-of" in line)
    moved = citing_book(CITING_BOOK.replace(first, "").replace(second, f"{second}\n\n{first}"), "moved")
    one, other = (section_articles(list(each.sections.all()))[0] for each in (book, moved))
    assert (load_aligner("enrich", [one]).scores(one) == load_aligner("enrich", [other]).scores(other)).all()


@pytest.mark.parametrize("method", ["clip", "sbert", "mcse"])
def test_the_papers_aligners_are_plain_cosines(articles, settings, tmp_path, method):
    article = articles[0]
    settings.MCSE_ENCODER = tiny_sentence_encoder(tmp_path, "mcse")
    if method == "clip":
        network = ImageTextEncoder(settings.ENCODER)
        pictures = network.images([network.prepare(open_pixels(Image.objects.get(pk=key))) for key in article.images])
    else:
        network = SentenceEncoder(settings.MCSE_ENCODER if method == "mcse" else settings.SENTENCE_ENCODER)
        pictures = network.texts(article.captions)
    assert load_aligner(method, articles).scores(article) == pytest.approx(
        network.texts(article.texts) @ pictures.T, abs=0.02
    )


def test_vilt_scores_each_pair_as_transformers_does(articles, settings, tmp_path):
    tokenizer = tiny_tokenizer("[CLS] $A [SEP]")
    config = transformers.ViltConfig(vocab_size=len(tokenizer), image_size=64, initializer_range=0.3, **LAYERS)
    torch.manual_seed(0)
    model = transformers.ViltForImageAndTextRetrieval(config).eval()
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    processing = {"image_processor_type": "ViltImageProcessor", "size": {"shortest_edge": 384}}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(processing))
    settings.VILT = str(tmp_path)
    article = articles[1]
    processor = transformers.AutoImageProcessor.from_pretrained(tmp_path)
    pixels = processor(images=open_pixels(Image.objects.get(pk=article.images[0])), return_tensors="pt")
    expected = [model(**tokenizer(text, return_tensors="pt"), **pixels).logits.item() for text in article.texts]
    assert load_aligner("vilt", [article]).scores(article)[:, 0] == pytest.approx(expected, abs=1e-3)
    assert np.isfinite(Vilt(settings.VILT).scores(["A long sentence. " * 20], photo_pixels(0, (900, 4)))).all()


def test_all_tables_encode_each_text_and_picture_once(articles, monkeypatch):
    encoded = []
    run = Batcher.__call__
    monkeypatch.setattr(Batcher, "__call__", lambda self, f, items: encoded.append((f, items)) or run(self, f, items))
    save_captions("drafts", {articles[0].images[0]: "Something red"}, "a model")
    result = evaluate(articles, ["enrich", "clip", "sbert"], ["original", "drafts"])
    texts = [(id(f.__self__), item) for f, items in encoded for item in items if isinstance(item, str)]
    assert len(texts) == len(set(texts)) > 2 * result["sentences"]
    assert sum(len(items) for _, items in encoded) - len(texts) == result["pictures"] == 3
    assert {(cell["method"], cell["captions"]) for cell in result["cells"]} == {
        ("enrich", "original"),
        ("enrich", "drafts"),
        ("enrich", ""),
        ("text-only", ""),
        ("clip", ""),
        ("sbert", "original"),
        ("sbert", "drafts"),
    }
    assert result["notes"] == ["Pictures without a caption in the set “drafts”: 2."]


def test_ours_follows_pixels_and_captions_and_can_answer_no_picture():
    texts = [f"Remark number {n} is dull." for n in range(20)]
    texts[4] = "A walrus rests on the ice."
    texts[15] = "Tulips bloom in the field."
    sentences = [Sentence(text, *divmod(at, 4)) for at, text in enumerate(texts)]
    article = Article("", sentences, [ArticlePicture("a", caption="A walrus on ice"), ArticlePicture("b")])
    pixels, captions = np.random.default_rng(0).normal(0, 0.01, (2, 20, 2))
    pixels[15, 1] = 0.1
    captions[4, 0] = 0.6
    captions[:, 1] = np.nan
    references = np.random.default_rng(1).normal(0, 0.01, (20, 1))
    found = joint.probabilities(article, similarities_of(pixels, captions, references))
    assert np.argwhere(joint.likely_pairs(found)).tolist() == [[4, 0], [15, 1]]
    swapped = replace(article, pictures=article.pictures[::-1])
    mirrored = similarities_of(pixels[:, ::-1], captions[:, ::-1], references)
    assert joint.probabilities(swapped, mirrored)[:, ::-1] == pytest.approx(found)
    alone = Article("", [Sentence("…", 0, 0)], [ArticlePicture("a", caption="?")])
    same = np.ones((1, 1))
    assert 0 < joint.probabilities(alone, similarities_of(same, same, same)).item() < joint.LIKELY


def test_the_text_in_a_picture_finds_its_sentence_where_there_is_no_caption(book):
    image = Figure.objects.get(entry__name="a-long-glacier.jpg").entry.image_id
    for labels, expected in ((["Glaciers", "Valleys", "Troughs"], "A glacier carves"), (["Lava"], "Lava does not")):
        save_lines({image: [Line(label, 1, 0.1) for label in labels]})
        [_, ice] = with_captions(section_articles(list(book.sections.all())), "")
        ice.sentences = [replace(sentence, paragraph=at) for at, sentence in enumerate(ice.sentences)]
        alike = np.ones((3, 1))
        found = joint.probabilities(ice, similarities_of(alike, alike * np.nan, alike))
        assert ice.texts[found.argmax()].startswith(expected)


GERMAN = "Der Gletscher fließt langsam ins Tal und schleift dabei den Fels unter sich ab."
ENGLISH = "The glacier flows slowly down the valley and grinds the rock that lies under it."


@pytest.mark.parametrize(
    ("text", "caption", "is_multilingual"),
    [(ENGLISH, ENGLISH, False), (GERMAN, ENGLISH, True), (ENGLISH, GERMAN, True)],
)
def test_the_languages_of_text_and_captions_choose_the_encoder(
    book, settings, tmp_path, text, caption, is_multilingual
):
    settings.MULTILINGUAL_ENCODER = tiny_sentence_encoder(tmp_path)
    picture = ArticlePicture(Image.objects.first().pk, caption=caption)
    load_aligner("enrich", [Article("", [Sentence(text, 0, 0)], [picture])])
    multilingual = find_sentence_encoder(settings.MULTILINGUAL_ENCODER)
    assert Vector.objects.filter(encoder=multilingual, key=text_key(text)).exists() == is_multilingual


def test_a_captions_opening_is_its_first_sentence_or_else_the_alt_text():
    pictures = [
        ArticlePicture("a", caption="Etna at night. It erupts often.", alt="Lava"),
        ArticlePicture("b", alt="Ash"),
    ]
    assert Article("", [Sentence("…", 0, 0)], [*pictures, ArticlePicture("c")]).openings == [
        "Etna at night.",
        "Ash",
        "",
    ]


def test_screening_scores_every_pair_of_a_section(book):
    plant_vectors(book, {"a-long-glacier.jpg": "A glacier carves its valley into a trough."})
    sections = list(book.sections.all())
    scores = score_pairs(sections)
    guesses = guess_sentences(sections)
    assert set(scores) == {
        (paragraph.pk, figure.entry.image_id)
        for figure in Figure.objects.all()
        for paragraph in Paragraph.objects.filter(subsection__section=figure.subsection.section)
    }
    assert sum(scores.values()) == pytest.approx(1, abs=0.2)
    glacier = Figure.objects.get(entry__name="a-long-glacier.jpg")
    assert 1 in guesses[glacier.subsection.paragraphs.get().pk, glacier.entry.image_id]


def test_the_command_ranks_the_sentences_of_each_pictures_section(book):
    rows = align("--top", "2")
    assert list(rows[0]) == ["image", "rank", "sentence", "score"]
    assert sorted((row["image"], row["rank"]) for row in rows) == [
        (name, rank) for name in ("a-long-glacier.jpg", "etna.jpg", "plume-of-ash.jpg") for rank in "12"
    ]
    assert all(float(a["score"]) >= float(b["score"]) for a, b in zip(rows[::2], rows[1::2], strict=True))
    glacier = {row["sentence"] for row in align("--method", "clip") if row["image"] == "a-long-glacier.jpg"}
    assert glacier == {"Ice flows too.", "A glacier carves its valley into a trough.", "Lava does not."}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "blip"], "no method “blip”"),
        (["--top", "0"], "at least 1"),
        (["--captions", "ibm"], "no caption set “ibm”"),
        (["--method", "sbert", "--captions", ""], "reads captions"),
    ],
)
def test_the_command_names_what_is_wrong(book, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        align(*arguments)


class ShortestSentenceAligner(Aligner):
    def __init__(self, articles, progress):
        pass

    def scores(self, article):
        return np.array([[-len(text)] * len(article.pictures) for text in article.texts], float)


def test_a_new_aligner_is_a_class_and_an_entry(book, monkeypatch):
    entry = AlignerEntry("Shortest", f"{__name__}.ShortestSentenceAligner", CaptionUse.IGNORED)
    monkeypatch.setitem(ALIGNERS, "shortest", entry)
    best = {row["image"]: row["sentence"] for row in align("--method", "shortest", "--top", "1")}
    assert best["a-long-glacier.jpg"] == "Ice flows too."
