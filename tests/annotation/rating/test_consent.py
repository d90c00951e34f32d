"""The record, the archive and the methods paragraph hold what raters read."""

import io
import zipfile

import pytest

from annotation.models.campaigns import Campaign
from annotation.rating.consent import consent_for_raters
from annotation.results.archive import archive_chunks
from annotation.results.files import methods
from annotation.tasks.kind import default_consent
from tests.factories.rater import Visitor, pair_campaign
from tests.factories.stats import study_of

pytestmark = pytest.mark.django_db


def campaign_in(language, consent=None, **fields):
    campaign = pair_campaign("screening", language=language, **fields)
    campaign.set_consent(consent or default_consent())
    return campaign


def take_part(campaign):
    """Returns the text of the consent page."""
    visitor = Visitor(campaign.entry_path)
    visitor.send()
    shown = visitor.page.text_content()
    visitor.send({"agree": ""})
    visitor.send()
    visitor.answer()
    return shown


def test_the_translation_that_was_agreed_to_is_kept_and_published(monkeypatch):
    campaign = campaign_in("de", raters_per_item=2)
    shown = take_part(campaign)
    consent = campaign.consents.get()
    assert consent.language == "de"
    assert consent.translation.split()[-5:] != default_consent().split()[-5:]
    assert " ".join(consent.translation.split()[-5:]) in " ".join(shown.split())

    monkeypatch.setattr("annotation.rating.consent.translated", lambda text: "Korrigiert")
    assert "Korrigiert" not in take_part(campaign)

    archive = zipfile.ZipFile(io.BytesIO(b"".join(archive_chunks(study_of(campaign)))))
    folder = f"campaigns/{campaign.slug}"
    assert archive.read(f"{folder}/consent-1.de.md").decode() == consent.translation
    assert archive.read(f"{folder}/guidelines.de.md").decode() != campaign.guidelines
    assert '"label": "Nein"' in archive.read(f"{folder}/questions.de.json").decode()
    assert "Raters' pages were in German" in methods(study_of(campaign))


@pytest.mark.parametrize(("language", "text"), [("en", None), ("de", "Meine eigenen Worte.")])
def test_a_form_that_was_read_as_written_has_no_translation(language, text):
    campaign = campaign_in(language, text)
    take_part(campaign)
    assert campaign.consents.get().translation == ""
    assert ("Raters' pages were in" in methods(study_of(campaign))) == (language == "de")


def test_a_drafts_preview_fixes_no_language():
    campaign = campaign_in("de", state=Campaign.State.DRAFT)
    in_german = consent_for_raters(campaign)
    campaign.language = "es"
    assert len({in_german, consent_for_raters(campaign), default_consent()}) == 3
