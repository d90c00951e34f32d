"""Raters' pages in their campaign's language, and the catalogues behind them."""

import gettext
import io
import re

import pytest
from babel.messages.pofile import read_po
from django.utils import translation

from annotation.campaigns.own_wording import parts_shown_as_written
from annotation.campaigns.text_language import text_language
from annotation.locale import update
from annotation.locale.messages import english_messages
from annotation.models.answers import Answer
from annotation.models.campaigns import Campaign
from annotation.tasks.items import NewPassage
from annotation.tasks.kind import default_consent, default_settings
from annotation.tasks.questions import Question
from annotation.tasks.translation import translated_question
from retrieval.models.books import Book
from retrieval.models.images import Collection
from tests.factories.rater import Visitor, at_work, pair_campaign, rating_campaign

RUN_UPDATE = "Run `python -m annotation.locale.update`."
MARKUP = re.compile(r"%\(\w+\)s|</?\w+>|\*\*|###")
SAME_IN_GERMAN = {"Text", "Relevant", "Irrelevant", "redundant", "in"}
every_language = pytest.mark.parametrize("language", update.translated_languages())


@pytest.fixture(scope="module")
def english():
    return english_messages()


def stored_catalogue(language):
    return read_po(io.BytesIO(update.catalogue_path(language).read_bytes()))


def keys_of(catalogue):
    return {(message.context, message.id) for message in catalogue if message.id}


@every_language
def test_the_catalogue_is_current_complete_and_compiled(english, language):
    stored = stored_catalogue(language)
    assert keys_of(stored) == keys_of(english), RUN_UPDATE
    assert update.untranslated(stored) == []
    assert "Model-translated" in stored.header_comment

    compiled = gettext.GNUTranslations(io.BytesIO(update.catalogue_path(language).with_suffix(".mo").read_bytes()))
    for message in stored:
        if message.pluralizable:
            assert compiled.ngettext(*message.id, 1) == message.string[0], RUN_UPDATE
            assert compiled.ngettext(*message.id, 2) == message.string[1], RUN_UPDATE
        elif message.context:
            assert compiled.pgettext(message.context, message.id) == message.string, RUN_UPDATE
        elif message.id:
            assert compiled.gettext(message.id) == message.string, RUN_UPDATE


@every_language
def test_translations_keep_placeholders_and_markup(language):
    for message in stored_catalogue(language):
        original = message.id[0] if message.pluralizable else message.id
        forms = message.string if message.pluralizable else [message.string]
        for form in forms if original else ():
            assert sorted(MARKUP.findall(form)) == sorted(MARKUP.findall(original)), original


def words_shown(visitor):
    """Each text of the page that is not the study's material."""
    for material in visitor.page.xpath("//script | //*[@lang='la'] | //kbd | //footer//strong"):
        material.drop_tree()
    texts = [*visitor.page.body.itertext(), *visitor.page.xpath("//@aria-label | //@alt")]
    return {" ".join(text.split()) for text in texts if re.search("[a-z]{2}", text)}


def walk(campaign):
    """All that a rater reads from the link to the code."""
    visitor = Visitor(campaign.entry_path)
    seen = set()
    right = {f"q.{check['key']}": check["correct"] for check in campaign.comprehension}
    for extra in ({}, {"agree": ""}, {}, {}, {"done": ""}, right):
        form = visitor.answers() | extra
        seen |= words_shown(visitor)
        visitor.send(form)
    while visitor.participant.state == "active":
        form = visitor.answers()
        seen |= words_shown(visitor)
        assert visitor.send(form).status_code == 200
    assert visitor.participant.state == "finished"
    return seen | words_shown(visitor)


@pytest.mark.parametrize("task", ["short", "paper", "screening", "highlighting"])
def test_no_english_is_left_between_the_link_and_the_code(db, task):
    kind = "rating" if task in ("short", "paper") else task
    steps = {part: default_settings(kind)[part] for part in ("practice", "comprehension", "attention_checks")}
    if kind == "rating":
        campaign = rating_campaign(systems=["a", "b"], pictures=2, protocol=task, text_language="la", **steps)
    else:
        campaign = pair_campaign(kind, text_language="la", **steps)
    campaign.set_consent(default_consent())
    in_english = walk(campaign)
    Campaign.objects.update(language="de")
    campaign.consents.update(language="")  # as if nobody had seen it: a launched campaign keeps its language
    campaign.participants.all().delete()
    campaign.items.update(open_places=1)

    assert walk(campaign) & in_english <= SAME_IN_GERMAN
    assert translation.get_language() == "en"


def test_values_are_stored_in_no_language_and_refusals_are_translated(db):
    visitor = at_work(pair_campaign("screening", texts=["Uno.", "Dos."], text_language="es"))
    assert (visitor.page.get("lang"), visitor.heading) == ("es", "Par 1 de 2")
    assert [button.text for button in visitor.form.xpath(".//*[@data-answer]")] == ["Sí", "No", "Fuera de ámbito"]
    first_page = visitor.hidden
    visitor.answer()
    assert Answer.objects.get().value == "yes"
    refusal = visitor.client.post(f"{visitor.path}submit/", first_page | {"0.match": "no"})
    assert "Esta página ya se había enviado" in refusal.text
    assert "Ir a su página actual" in refusal.text


def test_the_practice_words_to_mark_are_those_of_the_translation(db):
    practice = default_settings("highlighting")["practice"]
    visitor = Visitor(pair_campaign(language="es", practice=practice, guidelines="").entry_path)
    visitor.send()
    words = {word.text: word for word in visitor.form.xpath(".//*[@role='option']")}
    marked = [("cuatro", "blancas"), ("torre", "rojo")]
    spans = [f"{words[first].get('id')[1:]}-{words[last].get('data-end')}" for first, last in marked]
    visitor.send({"spans": ",".join(spans)})
    assert visitor.heading == "Muy bien"


@pytest.mark.parametrize(
    ("choices", "labels"),
    [(["yes", "no"], ["Sí", "No"]), (["never", "may", "often"], ["Never", "May", "Often"])],
)
def test_an_own_question_has_all_its_labels_translated_or_none(choices, labels):
    with translation.override("es"):
        shown = translated_question(Question.parse({"key": "own", "text": "¿Y bien?", "choices": choices}))
    assert [choice.label for choice in shown.choices] == labels


@pytest.mark.parametrize(
    ("text", "code", "raters_language"),
    [
        ("The mill stands on a hill above the town.", "en", "en"),
        ("Die Mühle steht auf einem Hügel über der Stadt und wird heute nicht mehr genutzt.", "de", "de"),
        ("Le moulin se dresse sur une colline au-dessus de la ville et ne sert plus aujourd’hui.", "fr", "en"),
        ("Two.", "", "en"),
    ],
)
def test_the_default_language_is_that_of_the_text(db, text, code, raters_language):
    assert text_language([NewPassage(reading_order=0, key="p", text=text)]) == code
    assert Campaign(text_language=code).raters_language == raters_language


def test_a_book_tells_its_language(db):
    collection = Collection.objects.create(slug="molinos", name="Molinos")
    Book.objects.create(slug="molinos", title="Molinos", language="es-MX", collection=collection, current=True)
    assert text_language([NewPassage(reading_order=0, key="1", book="molinos")]) == "es"


def test_the_researcher_is_told_which_wording_is_their_own(client, researcher):
    campaign = pair_campaign("screening", researcher=researcher, state="draft", design={"books": ["a"]})
    campaign.set_consent(default_consent())
    client.force_login(researcher)
    client.post(f"/campaigns/{campaign.slug}/wording/language/", {"language": "de"})
    campaign.refresh_from_db()
    assert (campaign.raters_language, parts_shown_as_written(campaign)) == ("de", [])

    client.post(f"/campaigns/{campaign.slug}/wording/guidelines/", {"guidelines": "Be quick."})
    assert "shown as you wrote it: guidelines." in client.get(campaign.get_absolute_url()).text
