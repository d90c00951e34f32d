"""Guidelines describe the protocol that raters will meet."""

import pytest

from annotation.campaigns.editing import update_campaign
from annotation.campaigns.launching import launch
from enrich_site.errors import InputError
from tests.factories.rater import rating_campaign

OTHER = {"short": "paper", "paper": "short"}


@pytest.fixture(params=OTHER)
def draft(request, researcher, monkeypatch):
    monkeypatch.setattr("annotation.campaigns.editing.check_campaign", lambda *args, **options: None)  # It has no runs.
    return rating_campaign(researcher=researcher, state="draft", protocol=request.param)


def test_what_was_added_to_the_standard_ones_stays_as_they_are_swapped(draft, researcher):
    update_campaign(draft, researcher, guidelines=f"Welcome!\n\n{draft.guidelines.strip()}")
    update_campaign(draft, researcher, protocol=OTHER[draft.protocol])
    assert draft.guidelines == f"Welcome!\n\n{draft.task_kind.standard_guidelines(draft).strip()}"
    launch(draft)


def test_edited_ones_of_the_other_protocol_are_kept_but_not_launched(draft, researcher, researcher_client):
    edited = draft.guidelines.replace("a textbook", "our textbook")
    update_campaign(draft, researcher, guidelines=edited)
    update_campaign(draft, researcher, protocol=OTHER[draft.protocol])
    assert draft.guidelines == edited
    with pytest.raises(InputError, match="describe the other protocol"):
        launch(draft)
    assert "describe the other protocol" in researcher_client.get(draft.get_absolute_url()).text

    page = researcher_client.get(f"/campaigns/{draft.slug}/wording/guidelines/").text
    assert "Part 2: pictures side by side" in page
    assert "Second pass" in page
    update_campaign(draft, researcher, guidelines="Judge the pictures.")
    launch(draft)
