import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.factories.bank import photo
from tests.factories.books import make_book

pytestmark = pytest.mark.django_db(transaction=True)


def test_an_editor_adds_credits_and_blocks_a_picture(page, sign_in, editor, run_jobs, tiny_models, assert_accessible):
    sign_in(page, editor)
    page.goto(reverse("bank:list"))
    page.get_by_role("link", name="Add pictures").last.click()
    files = [{"name": f"leaf-{seed}.jpg", "mimeType": "image/jpeg", "buffer": photo(seed)} for seed in range(50)]
    page.get_by_label("Files").set_input_files(files)
    page.get_by_role("button", name="Add to the bank").click()
    page.wait_for_url("**/jobs/*/")
    run_jobs()
    page.get_by_role("link", name="Show more").click()
    expect(page.locator(".hits img")).to_have_count(50)

    page.get_by_role("searchbox").fill("leaf-7.jpg")
    page.keyboard.press("Enter")
    expect(page.locator(".hits img")).to_have_count(1)
    assert_accessible(page)
    page.get_by_role("link", name="leaf-7.jpg").click()
    page.get_by_label("Licence").fill("cc-by-4.0")
    page.keyboard.press("Enter")
    expect(page.locator(".badge", has_text="CC BY 4.0")).to_be_visible()
    page.get_by_role("link", name="Find similar").click()
    expect(page.get_by_text("Similar to this picture")).to_be_visible()
    expect(page).to_have_title(re.compile("^Pictures"))
    page.go_back()
    page.get_by_role("button", name="Block").click()
    expect(page.get_by_text("This picture is blocked")).to_be_visible()
    assert_accessible(page)


def test_the_estimate_follows_the_form(page, sign_in, editor):
    make_book(figures=0)
    sign_in(page, editor)
    page.goto(reverse("web:gather"))
    concepts = int(page.get_by_role("row", name="Concepts").get_by_role("cell").last.inner_text())
    page.get_by_label("Articles for each concept").fill("3")
    expect(page.locator("#estimate")).to_contain_text(f"up to {3 * concepts}")
