from playwright.sync_api import expect

from enrich_site.accounts.api_tokens import is_token_of
from enrich_site.accounts.people import ensure_owner
from enrich_site.models import User


def second_tab(page, path):
    tab = page.context.new_page()
    tab.goto(path)
    return tab


def test_a_double_click_a_reload_and_an_older_tab_leave_the_api_token(page, sign_in, editor, assert_accessible):
    sign_in(page, editor)
    page.goto("/account/")
    older = second_tab(page, "/account/")

    page.get_by_role("button", name="Make a new token").dblclick()
    token = page.get_by_label("Your API token").input_value()
    page.reload()
    expect(page.get_by_label("Your API token")).to_have_value(token)
    assert_accessible(page)
    older.get_by_role("button", name="Make a new token").click()
    expect(older.get_by_text("nothing was done")).to_be_visible()

    assert is_token_of(editor, token)


def test_people_survives_a_double_click_a_reload_back_and_an_older_tab(page, sign_in, assert_accessible):
    sign_in(page, ensure_owner())
    page.goto("/people/")
    page.get_by_label("Username").fill("ed@example.org")
    page.get_by_role("button", name="Make their link").dblclick()
    link = page.get_by_label("A link for ed@example.org").input_value()
    page.reload()
    expect(page.get_by_label("A link for ed@example.org")).to_have_value(link)
    page.go_back()
    page.reload()
    older = second_tab(page, "/people/")
    assert_accessible(older)

    page.get_by_role("button", name="New password link").dblclick()
    new_link = page.get_by_label("A link for ed@example.org").input_value()
    older.get_by_role("button", name="Suspend").click()
    expect(older.get_by_text("nothing was done")).to_be_visible()

    assert User.objects.named("ed@example.org").is_active
    older.get_by_role("link", name="Show their link").click()
    expect(older.get_by_label("A link for ed@example.org")).to_have_value(new_link)
    assert new_link != link
