"""The consent form as raters read it. The record must hold the words that they agreed to."""

from django.utils import translation

from annotation.models.campaigns import Campaign, Consent
from annotation.tasks.translation import translated


def consent_for_raters(campaign: Campaign) -> str:
    """The form in force. Its first showing stores its translation, so a corrected catalogue cannot change it."""
    consent = campaign.consents.get(version=campaign.consent_version)
    if not consent.language and campaign.state != Campaign.State.DRAFT:
        first_showing = Consent.objects.filter(pk=consent.pk, language="")
        first_showing.update(language=campaign.raters_language, translation=_translation_of(consent, campaign))
        consent.refresh_from_db()
    if not consent.language:  # a draft's preview, whose language may still change
        return _translation_of(consent, campaign) or consent.text
    return consent.translation or consent.text


def _translation_of(consent: Consent, campaign: Campaign) -> str:
    """Empty if raters read it as it was written."""
    with translation.override(campaign.raters_language):
        shown = translated(consent.text)
    return "" if shown == consent.text else shown
