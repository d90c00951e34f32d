"""What a researcher has to word themselves when raters' pages are not in English."""

from django.conf import settings
from django.utils import translation

from annotation.campaigns.editing import consent_of
from annotation.models.campaigns import Campaign
from annotation.tasks.translation import QUESTION_LISTS, has_translation, texts_of_wording


def parts_shown_as_written(campaign: Campaign) -> list[str]:
    """The parts, such as "guidelines", with wording that is not standard and so is not translated."""
    if campaign.raters_language == settings.LANGUAGE_CODE:
        return []
    texts_of_part = {"consent": [consent_of(campaign)]}
    for part in ("guidelines", "practice", *QUESTION_LISTS):
        texts_of_part[part] = list(texts_of_wording({part: getattr(campaign, part)}))

    parts = []
    with translation.override(campaign.raters_language):
        for part, texts in texts_of_part.items():
            if any(text and not has_translation(text) for text in texts):
                parts.append(part.replace("_", " "))
    return parts
