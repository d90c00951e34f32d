from playwright.sync_api import expect

from enrich_site.models import User
from tests.factories.judges import chat_stand_in, sampled_campaign
from tests.factories.stats import rate


def test_the_owner_allows_an_address_and_has_a_model_judge(new_page, sign_in, assert_accessible, run_jobs):
    owner = User.objects.create_superuser("owner")
    campaign = sampled_campaign(owner)
    rate(campaign, 0, Local=3, Joint=1)
    page = new_page(viewport={"width": 375, "height": 700})
    sign_in(page, owner)
    with chat_stand_in() as server:
        page.goto("/campaigns/pilot/judges/")
        page.get_by_role("link", name="which addresses are allowed").click()
        page.get_by_label("Address").fill(server.url)
        page.get_by_role("button", name="Allow").click()
        expect(page.get_by_role("button", name="Remove")).to_be_visible()

        page.goto("/campaigns/pilot/judges/")
        page.get_by_label("Name").fill("Stand-in")
        page.get_by_label("Model").fill("tiny")
        page.get_by_role("button", name="Add the judge").click()
        expect(page.get_by_text("Waiting for its turn")).to_be_visible()
        run_jobs()
        expect(page.get_by_text("What will be sent")).to_be_visible()
        assert_accessible(page)
        assert server.requests == []

        page.get_by_role("button", name="Send and start").dblclick()
        expect(page.get_by_text("Waiting for its turn")).to_be_visible()
        assert len(run_jobs()) == 1

    page.get_by_role("link", name="See the results").click()
    page.get_by_text("Agreement of model judges with people").click()
    expect(page.get_by_text("Stand-in (a model)")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
