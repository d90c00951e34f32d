import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from hypothesis import given
from hypothesis import strategies as st

from retrieval.books.concepts import Mentions, distinct
from retrieval.books.editing import correct_concepts
from retrieval.books.importing import import_books
from retrieval.books.keyphrases import key_phrases
from retrieval.models.books import Subsection
from tests.factories.books import book_from_json, book_from_markdown

PAIRS = (
    "cell/cells gas/gases lens/lenses body/bodies analysis/analyses nucleus/nuclei bacterium/bacteria leaf/leaves "
    "phenomenon/phenomena larva/larvae matrix/matrices woman/women child/children mouse/mice volcano/volcanoes"
)


@pytest.mark.parametrize("pair", PAIRS.split())
def test_number_and_case_are_ignored(pair):
    singular, plural = pair.split("/")
    assert Mentions([singular]).find(f"Two {plural.upper()}.") == [(0, 4, 4 + len(plural))]
    assert Mentions([plural.title()]).within(f"one {singular}") == {0}


@pytest.mark.parametrize(
    ("language", "concept", "text"),
    [
        ("de", "seismische Welle", "mit seismischen Wellen"),
        ("de", "Fledermaus", "FLEDERMÄUSE"),
        ("es", "ley de los gases", "leyes de los gases"),
        ("es", "fuerza", "dos fuerzas"),
        ("fr", "cheval", "les chevaux"),
        ("pl", "komórka", "w komórkach"),
    ],
)
def test_other_languages_have_their_own_plurals(language, concept, text):
    assert Mentions([concept], language).within(text) == {0}


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        ("cell", "cellar"),
        ("ion", "nation"),
        ("tense", "ten"),
        ("news", "new"),
        ("cell wall", "a cell. Wall"),
        ("C++", "C"),
    ],
)
def test_other_words_are_no_mention(concept, text):
    assert Mentions([concept]).find(text) == []


def test_offsets_are_code_points_and_mentions_may_overlap():
    text = "🧬 Newton’s cell-walls, Cafe\u0301, 细胞壁"
    found = Mentions(["cell wall", "wall", "Newton's", "café", "细胞"]).find(text)
    assert [text[start:end] for _, start, end in found] == ["Newton’s", "cell-walls", "walls", "Cafe\u0301", "细胞"]


WORDS = st.lists(st.sampled_from(["red", "oak", "tree", "bark"]), min_size=1, max_size=12)


@given(WORDS, st.lists(WORDS.map(lambda words: words[:2]), max_size=4))
def test_mentions_agree_with_a_search_for_words(words, concepts):
    text = " ".join(words)
    expected = {index for index, concept in enumerate(concepts) if f" {' '.join(concept)} " in f" {text} "}
    assert Mentions([" ".join(concept) for concept in concepts]).within(text) == expected


def test_distinct_keeps_the_first_spelling():
    assert distinct(["Cell walls", " cell  wall.", "cell", "", "?"]) == ["Cell walls", "cell"]


def test_key_phrases_are_what_sets_a_text_apart():
    volcano = "The magma chamber lies under the volcano. Students see that the magma chamber quickly filled."
    glacier = "A glacier is a river of ice. Students see that the glacier slowly moved."
    phrases = key_phrases(["", ""], [volcano, glacier], {0, 1}, "en")
    assert (phrases[0][0], phrases[1][0]) == ("magma chamber", "glacier")
    assert not {"quickly", "filled", "moved"} & set(" ".join(phrases[0] + phrases[1]).split())


def test_concepts_are_the_heading_and_bold_terms_or_else_key_phrases(db):
    book_from_markdown(
        "# Earth\n## 1.2 Rocks\n**Note:** a **basalt** is dark. **Never heat a wet rock in a camp fire at night.**\n"
        "## Introduction\nThe magma chamber is deep. Gas leaves the magma chamber."
    )
    rocks, introduction = Subsection.objects.order_by("pk")
    assert rocks.concepts == ["Rocks", "basalt"]
    assert introduction.concepts[0] == "magma chamber"


def test_given_concepts_are_not_added_to(db):
    subsection = {"id": "a", "title": "Lava", "paragraphs": ["The magma chamber is deep."], "concepts": []}
    book_from_json({"title": "T", "sections": [{"id": 1, "title": "S", "subsections": [subsection]}]})
    assert Subsection.objects.get().concepts == ["Lava"]


def test_a_mark_for_what_could_not_be_read_is_no_concept(db):
    mark = '<span class="unread">[picture]</span>'
    book_from_markdown(f"# Earth\n\n## Rocks {mark}\n\nThe {mark} of basalt is <b>{mark}</b>.\n\n## Air\n\nIt is thin.")
    assert Subsection.objects.first().concepts == ["Rocks", "basalt"]


@pytest.mark.parametrize(
    ("language", "text", "term"),
    [
        ("en", "A ray bends as it enters glass. This bending is called refraction. Try it in a pool.", "refraction"),
        ("de", "Ein Strahl knickt im Glas ab. Diesen Knick nennt man Brechung. Probiere es im Becken.", "Brechung"),
        ("es", "Un rayo se dobla en el vidrio. Este cambio se llama refracción. Mira una piscina.", "refracción"),
        ("ru", "Фотосинтез идёт в листьях. Для фотосинтеза нужен свет. Без фотосинтеза нет сахара.", "фотосинтез"),
        ("ja", "光合成は葉で行われる。光合成には光が必要だ。光合成で糖ができる。", "光合成"),
    ],
)
def test_the_defined_or_repeated_word_comes_first(language, text, term):
    assert key_phrases([""], [text], {0}, language)[0][0] == term


@given(st.lists(st.text(st.sampled_from("ab AB.(’s-\n細の1"), max_size=30), min_size=1, max_size=3))
def test_key_phrases_are_taken_from_their_own_text(texts):
    for index, phrases in key_phrases(texts, texts, range(len(texts)), "en").items():
        for word in " ".join(phrases).split():
            assert word.lower() in texts[index].lower()


def concepts_of(markdown):
    book_from_markdown(markdown)
    return [subsection.concepts for subsection in Subsection.objects.order_by("pk")]


def test_forms_goals_and_homework_have_no_concepts(db):
    lesson = (
        "# Waves\n## Lesson 1: Ripples\nName: \\_\\_\\_\\_ **Group:** \\_\\_\\_\\_\n"
        "## Learning goals\nI can explain what a wave carries.\n"
        "## Crests\n**Remember:** the **crest** is **not** the **trough**.\n\n**Amplitude:** the height of a crest.\n"
        "## Homework\nFinish the worksheet for Friday."
    )
    assert concepts_of(lesson) == [["Ripples"], [], ["Crests", "trough", "Amplitude"], []]


def test_a_german_lesson_has_its_own_labels(db):
    lesson = (
        "# Wellen\n## Lernziele\nIch kann erklären, was eine Welle transportiert und was nicht.\n"
        "## Querwellen\n**Hinweis:** Eine **Querwelle** hat **Wellenberge**, die am Seil entlanglaufen."
    )
    assert concepts_of(lesson) == [[], ["Querwellen", "Wellenberge"]]


def test_without_listed_words_a_heading_or_label_must_be_mentioned(db):
    lesson = (
        "# Fale\n## Wprowadzenie\n**Uwaga:** każda **fala** przenosi energię z jednego miejsca do drugiego.\n"
        "## Komórka\nW każdej komórce znajduje się **jądro**, które przechowuje informację genetyczną."
    )
    assert concepts_of(lesson) == [["fala"], ["Komórka", "jądro"]]


def test_a_common_heading_is_a_concept_where_it_is_the_subject(db):
    lesson = (
        "# Salt\n## Solutions\nA solution has a **solvent**. Brine is a solution, and solutions are clear.\n"
        "## Solution\nDivide by the **mass**."
    )
    assert concepts_of(lesson) == [["Solutions", "solvent"], ["mass"]]


@pytest.mark.parametrize("style", ["Strong", "Key Term"])
def test_bold_from_a_character_style_marks_a_term(db, tmp_path, style):
    document = docx.Document()
    document.styles.add_style("Key Term", WD_STYLE_TYPE.CHARACTER).base_style = document.styles["Strong"]
    document.add_heading("The ear", 1)
    paragraph = document.add_paragraph("Sound passes along the canal and three small bones into the ")
    paragraph.add_run("inner spiral", style)
    document.save(tmp_path / "ear.docx")
    import_books(tmp_path / "ear.docx")
    assert Subsection.objects.get().concepts == ["The ear", "inner spiral"]


@pytest.mark.parametrize(
    ("lesson", "expected"),
    [
        ("## Averages\nAdd the values and divide by their number to get the **mean**.", ["Averages", "mean"]),
        ("## Trabajo\nEl trabajo de una **fuerza** **nunca** depende del reloj que se use.", ["Trabajo", "fuerza"]),
        ("## Вода\nЧистая вода превращается в **лёд** при нуле градусов и **не** имеет запаха.", ["Вода", "лёд"]),
    ],
)
def test_a_noun_among_the_stop_words_is_a_concept(db, lesson, expected):
    assert concepts_of(f"# T\n{lesson}") == [expected]


def test_the_parts_of_a_book_without_headings_are_no_concepts(db):
    paragraph = "Eine Welle trägt Energie von einem Ort zum anderen, ohne dass das Wasser mitwandert. " * 30
    for concepts in concepts_of(f"{paragraph}\n\n" * 4):
        assert concepts
        assert not any(concept.startswith("Part") for concept in concepts)


def test_the_same_file_again_renews_all_concepts_but_an_editors(db):
    lesson = "# Earth\n## Rocks\nA **basalt** is dark.\n## Air\nThe **ozone** is thin."
    book = book_from_markdown(lesson)
    rocks, air = Subsection.objects.order_by("pk")
    Subsection.objects.filter(pk=rocks.pk).update(concepts=["Name", "Date"])
    correct_concepts(air, ["nitrogen"])
    assert concepts_of(lesson) == [["Rocks", "basalt"], ["nitrogen"]]
    assert book_from_markdown(lesson) == book
