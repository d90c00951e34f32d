"""A double click, reload, Back and a second tab on every signed-in page that writes."""

import inspect
import re
from contextlib import contextmanager

import pytest
from django.apps import apps
from django.urls import ResolverMatch, get_resolver, resolve
from playwright.sync_api import expect

from assignment.models.curation import Decision
from enrich_site import sends
from enrich_site.models import Job
from retrieval.models.books import Subsection
from retrieval.models.images import Caption
from tests.browser.writing_forms import FORMS, MANUSCRIPT, TESTED_APART, fill_site
from tests.factories.bank import make_entries, photo
from tests.factories.books import make_book
from tests.factories.curation import give_scores
from tests.factories.ownership import site_owner

BOOKKEEPING = ("Send", "Session", "Tally")
READ_FORM = """async (button) => {
  const content = { action: new URL(button.form.getAttribute("action") ?? "", location).href, fields: [], files: [] };
  for (const [name, value] of new FormData(button.form, button)) {
    if (value instanceof File) content.files.push([name, value.name, [...new Uint8Array(await value.arrayBuffer())]]);
    else content.fields.push([name, value]);
  }
  return content;
}"""
SEND_AGAIN = """async ({ action, fields, files }) => {
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  for (const [name, fileName, bytes] of files) body.append(name, new File([new Uint8Array(bytes)], fileName));
  return (await fetch(action, { method: "POST", body, redirect: "manual" })).type;
}"""


def stored():
    models = [model for model in apps.get_models(include_auto_created=True) if model.__name__ not in BOOKKEEPING]
    return {model.__name__: list(model.objects.order_by("pk").values_list()) for model in models}


def enter(form, values):
    form.evaluate("form => form.querySelectorAll('details').forEach(part => part.open = true)")
    for name, value in values.items():
        field = form.locator(f"[name='{name}']:not([type=hidden])")
        kind = field.first.evaluate("field => field.type")
        if kind == "file":
            field.set_input_files({"name": value[0], "mimeType": "text/plain", "buffer": value[1]})
        elif kind in ("checkbox", "radio"):
            field.nth(field.evaluate_all("fields => fields.map(field => field.value)").index(value)).check()
        elif kind == "select-one":
            field.select_option(value)
        else:
            field.fill(value)


def prepare(page, row, values):
    """Fill the row's form in, and return its button."""
    label = re.compile(rf"^\s*{re.escape(row.button)}\s*$")
    button = page.locator("main button").filter(has_text=label).first
    assert button.count(), page.inner_text("main")
    button.evaluate("button => button.closest('details')?.setAttribute('open', '')")
    if values:
        enter(button.locator("xpath=ancestor::form"), values)
    return button


def submit(page, action):
    """Returns the post's reply, once the next page has loaded."""
    with page.expect_event("load"), page.expect_response(is_form_post) as reply:
        action()
    return reply.value


def is_form_post(response):
    return response.request.method == "POST" and response.request.is_navigation_request()


def try_form(page, second_tab, row, address):
    second_tab.goto(address)
    page.goto(address)
    button = prepare(page, row, row.entered)
    content = button.evaluate(READ_FORM)
    before = stored()

    reply = submit(page, button.dblclick)
    assert resolve(re.sub(r"^http://[^/]+|\?.*", "", reply.url)).view_name == row.route
    assert reply.status == (200 if row.shows_secret else 302), page.inner_text("main")
    after = stored()
    assert after != before, page.inner_text("main")

    if row.follows_changes:
        expect(second_tab.get_by_role("button", name=row.button, exact=True)).to_have_count(0)
    # The page's script holds the second click back, so the server gets it this way.
    assert second_tab.evaluate(SEND_AGAIN, content) == "opaqueredirect" or row.shows_secret
    assert page.reload().status == 200
    page.go_back()
    assert stored() == after
    if row.follows_changes:
        return

    button = prepare(second_tab, row, row.other or row.entered)
    reply = submit(second_tab, button.click)
    assert reply.status < 500
    if row.other:
        assert stored() == after
        expect(second_tab.get_by_role("alert")).to_contain_text("Not saved")
        kept = dict(prepare(second_tab, row, {}).evaluate(READ_FORM)["fields"])
        assert kept | row.other == kept


@pytest.fixture
def owner_page(page, sign_in, tiny_models, settings):
    settings.WIKIMEDIA_CONTACT = "operator@example.org"
    sign_in(page, site_owner())
    return page


@pytest.mark.parametrize("area", FORMS)
def test_every_form_acts_once_and_a_stale_one_overwrites_nothing(owner_page, run_jobs, settings, area, subtests):
    values = fill_site(site_owner(), run_jobs)
    settings.READ_PICTURE_TEXT = True  # It can be queued, and no worker runs it.
    second_tab = owner_page.context.new_page()
    for tab in (owner_page, second_tab):
        tab.on("dialog", lambda dialog: dialog.accept())
    for row in FORMS[area]:
        with subtests.test(f"{row.route}: {row.button}"):
            try_form(owner_page, second_tab, row, row.page.format(**values))


def page_routes(patterns=None, prefix="", namespaces=()):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern)
        if route.startswith(("api/", "admin/")):
            continue
        if hasattr(entry, "url_patterns"):
            yield from page_routes(entry.url_patterns, route, (*namespaces, entry.namespace))
        elif getattr(entry.callback, "login_required", True):
            yield ResolverMatch(entry.callback, (), {}, entry.name, namespaces=namespaces, route=route)


def takes_posts(view):
    if hasattr(view, "view_class"):
        return hasattr(view.view_class, "post")
    source = inspect.getsource(view)
    # A view may leave its form to a private helper in its own module.
    module = inspect.getmodule(view)
    for name in set(re.findall(r"\b(_\w+)\(request", source)):
        source += inspect.getsource(getattr(module, name))
    return "POST" in source


def test_every_route_that_takes_a_post_is_guarded_and_tried():
    posting = [match for match in page_routes() if takes_posts(match.func)]
    tried = {row.route for rows in FORMS.values() for row in rows} | TESTED_APART
    only_reading = {*sends.READING_ROUTES, "curation:draft"}

    assert {match.view_name for match in posting} - only_reading == tried
    assert {match.view_name for match in posting if not sends.is_guarded(match)} <= only_reading


@contextmanager
def answering(page, accept):
    """Expects one question in the block. Yields a list that then holds its kind."""
    asked = []

    def answer(dialog):
        asked.append(dialog.type)
        dialog.accept() if accept else dialog.dismiss()

    page.once("dialog", answer)
    with page.expect_event("dialog"):
        yield asked


def test_leaving_unsaved_typing_asks_first_and_saving_does_not(owner_page):
    page = owner_page
    make_book()
    page.goto("/books/cells/")
    page.get_by_label("Subject").press_sequentially("s")

    with answering(page, accept=False) as asked:
        page.get_by_role("link", name="Jobs").click(no_wait_after=True)

    assert asked == ["beforeunload"]
    typed = page.get_by_label("Subject").input_value()
    page.on("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Save the subject").click()
    expect(page.get_by_text("The subject is saved.")).to_be_visible()
    expect(page.get_by_label("Subject")).to_have_value(typed)


def test_a_failed_job_leads_back_to_what_was_entered(owner_page, run_jobs):
    page = owner_page
    page.goto("/books/import/")
    enter(page.locator("main form").first, {"file": ("empty.md", MANUSCRIPT[:8]), "subject": "geology"})
    page.get_by_role("button", name="Upload").click()
    page.wait_for_url("**/jobs/*/")
    run_jobs(may_fail=True)

    page.get_by_role("link", name="Back to the form").click()

    expect(page.get_by_label("Subject")).to_have_value("geology")
    expect(page.get_by_text("Choose the files again: empty.md")).to_be_visible()
    assert Job.objects.get().state == "failed"


def test_concepts_can_be_changed_back_and_forth_but_not_from_an_older_tab(owner_page):
    def save(tab, text, status):
        part = tab.locator(".concepts").first
        part.locator("details").evaluate("part => part.open = true")
        part.get_by_role("textbox").fill(text)
        with tab.expect_response(lambda response: response.request.method == "POST") as reply:
            part.get_by_role("button", name="Save").dblclick()
        assert reply.value.status == status
        expect(part.locator(".badge" if status == 200 else "[role=alert]")).to_contain_text(
            [text if status == 200 else "Not saved"]
        )

    section = make_book().sections.first()
    older_tab = owner_page.context.new_page()
    for tab in (owner_page, older_tab):
        tab.goto(section.get_absolute_url())
    for text in ("lava", "ice", "lava", "ice"):
        save(owner_page, text, 200)

    save(older_tab, "sand", 409)
    expect(older_tab.locator(".concepts").first.get_by_role("textbox")).to_have_value("sand")
    assert Subsection.objects.filter(section=section).first().concepts == ["ice"]
    save(older_tab, "sand", 200)


def test_a_double_click_drafts_one_caption(owner_page, monkeypatch):
    def draft_alt(image):
        drafts.append(Caption.objects.create(image=image, set_name=f"draft {len(drafts)}", text="A drafted text."))

    drafts = []
    monkeypatch.setattr("retrieval.captions.views.draft_alt", draft_alt)
    owner_page.goto(make_entries(1)[0].image.get_absolute_url())

    owner_page.get_by_role("button", name="Let the model describe it").dblclick()

    expect(owner_page.get_by_text("A drafted text.")).to_be_visible()
    assert len(drafts) == 1


@pytest.fixture
def curating(owner_page):
    """A section with two suggestions, in a browser that blocks storage."""
    book = make_book(figures=0)
    photos = make_entries(4, caption="Photo {}", author="A. Author", licence="CC BY 4.0", first_seed=100)
    give_scores(book, photos, {"1.1/1": {0: 0.9}, "1.1/2": {3: 0.7}}, covers={0: ["cell wall"], 3: ["volcano"]})
    owner_page.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked') } })"
    )
    owner_page.goto(f"/books/cells/curate/{book.sections.first().pk}/")
    expect(owner_page.locator(".picture-card.open")).to_have_count(2)
    return owner_page


def test_a_double_click_does_not_accept_the_next_picture(curating):
    page = curating
    older_tab = page.context.new_page()
    older_tab.goto(page.url)

    page.get_by_role("button", name="Accept").first.click()
    expect(page.locator(".picture-card.open")).to_have_count(1)
    # The second click of the pair comes after the reply, when the next picture's button is under the pointer.
    page.get_by_role("button", name="Accept").dispatch_event("click", {"detail": 2})
    older_tab.get_by_role("button", name="Reject").first.click()

    expect(older_tab.locator("#said")).to_contain_text("changed this section meanwhile")
    page.reload()
    assert [decision.state for decision in Decision.objects.all()] == ["accepted"]


def test_a_double_click_uploads_once_and_undoes_one_step(curating):
    page = curating
    page.keyboard.press("a")
    expect(page.locator("#said")).to_have_text("Accepted.")
    page.locator(".add-picture").first.get_by_role("button", name="Upload").click()
    enter(page.locator("#dialog form"), {"file": ("own.jpg", photo(9))})

    page.get_by_role("button", name="Place it").dblclick()
    expect(page.locator("#said")).to_have_text("Placed.")
    page.get_by_role("button", name="Undo").dblclick(delay=100)
    expect(page.locator("#said")).to_have_text("Undone.")

    page.reload()
    assert list(Decision.objects.values_list("state", "undone")) == [("accepted", False), ("pinned", True)]


def test_escape_asks_before_it_discards_a_caption(curating):
    page = curating
    page.keyboard.press("e")
    page.get_by_label("Caption", exact=True).fill("My own words")

    for _ in range(2):
        with answering(page, accept=False):
            page.keyboard.press("Escape")
        expect(page.get_by_label("Caption", exact=True)).to_be_visible()
    expect(page.get_by_label("Caption", exact=True)).to_have_value("My own words")

    with answering(page, accept=True):
        page.keyboard.press("Escape")
    expect(page.locator("#dialog")).to_be_hidden()
