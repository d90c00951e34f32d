from playwright.sync_api import expect

from annotation.models.campaigns import ProlificStudy
from annotation.prolific import studies
from tests.factories.prolific import TOKEN, serve_prolific
from tests.factories.rater import rating_campaign


def test_a_double_click_and_an_older_tab_draft_one_study(
    new_page, sign_in, researcher, settings, live_server, assert_accessible
):
    campaign = rating_campaign(researcher=researcher, recruitment="prolific", state="draft", reward="2")
    page = new_page()
    sign_in(page, researcher)
    settings.PUBLIC_URL = live_server.url
    with serve_prolific() as prolific:
        studies.connect(campaign, api_token=TOKEN)
        older = page.context.new_page()
        for tab in older, page:
            tab.goto(f"{live_server.url}/campaigns/{campaign.slug}/prolific/")
            expect(tab.get_by_label("Project on Prolific")).to_have_value("pictures")
        assert_accessible(page)

        page.get_by_role("button", name="Draft the study").dblclick()
        expect(page.get_by_text("Launch, then publish")).to_be_visible()
        page.reload()
        older.get_by_role("button", name="Draft the study").click()
        expect(older.get_by_text("nothing was done")).to_be_visible()

    assert list(prolific.studies) == [ProlificStudy.objects.get().study_id]
