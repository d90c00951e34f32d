"""From an empty site to a printed handout, and the web in a card's Search."""

import pypdfium2
from django.utils import timezone
from playwright.sync_api import expect

from assignment.finding.jobs import queue_finding
from assignment.finding.status import LAST_POLLS
from assignment.models.curation import Decision
from enrich_site.models import Job
from retrieval.models.web import WebPicture
from tests.assignment.finding.conftest import few_term_columns
from tests.factories.bank import make_entries, photo
from tests.factories.books import make_book
from tests.factories.curation import give_scores
from tests.web_stand_in.fixtures import serve_web
from tests.web_stand_in.library import Picture

__all__ = ["few_term_columns", "serve_web"]
CAPTIONS = (
    "A seismometer records the waves of earthquakes",
    "The eardrum and the cochlea of the human ear",
    "The retina at the back of the eye",
    "The greenhouse effect",
)


def pictures(captions):
    return [Picture(f"{caption}.jpg", photo(seed), {"en": caption}) for seed, caption in enumerate(captions)]


def test_a_lesson_becomes_a_pdf_in_five_clicks_and_one_for_each_picture(
    page, live_server, sign_in, editor, shared, serve_web, tiny_models, run_jobs, assert_accessible, monkeypatch
):
    for least_chance in ("FITS", "WEAK"):  # The tiny models' weights are random, so they are sure of nothing.
        monkeypatch.setattr(f"assignment.curation.suggest.{least_chance}", 1e-9)
    # The job ends before the page looks, so small steps and early suggestions would only take time.
    monkeypatch.setattr("assignment.finding.find.Finding._suggest_for", lambda *_: None)
    monkeypatch.setattr("assignment.finding.find.FIRST_STEP_SECONDS", 3600)
    monkeypatch.setattr("assignment.finding.searches.MOST_SEARCHES", {"wikipedia": 1, "commons": 3})
    web = serve_web(pictures(CAPTIONS), contact="")
    hosts = set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    clicks = []

    def click(locator):
        clicks.append(locator)
        locator.click()

    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    def let_the_job_run():
        expect(page.locator(".job")).to_be_visible()
        run_jobs()

    def has_card_to_review():
        """Waits for the whole page, so that no click comes before its scripts."""
        expect(page.locator(".picture-card.open").or_(button("Download as PDF")).first).to_be_visible()
        page.wait_for_load_state()
        return page.locator(".picture-card.open").count() > 0

    sign_in(page, editor)
    with page.expect_file_chooser() as chooser:
        click(page.locator("[type=file]"))
    chooser.value.set_files(shared / "cases/lessons/waves.docx")
    click(button("Upload"))
    let_the_job_run()
    click(button("Import"))
    let_the_job_run()

    expect(page.get_by_role("listitem").filter(has_text="cochlea")).to_be_attached()
    expect(button("Find pictures")).to_be_in_viewport(ratio=1)
    assert_accessible(page)
    expect(page.get_by_label("Contact address")).to_be_focused()
    page.keyboard.type("teacher@example.org")
    assert web.requests == []
    click(button("Find pictures"))
    let_the_job_run()

    while has_card_to_review():
        card = page.locator(".picture-card.open").first
        card_id = card.get_attribute("id")
        # The last button also goes to the next section, unless this one has gained a suggestion.
        click(card.get_by_role("button", name="Accept").last)
        expect(page.locator(f"#{card_id}.open")).to_have_count(0)
    with page.expect_download() as download:
        click(button("Download as PDF"))
        let_the_job_run()

    accepted = Decision.objects.filter(state="accepted")
    assert accepted.values("subsection__section").distinct().count() > 1
    assert len(clicks) <= 5 + accepted.count()
    printed = []
    for pdf_page in pypdfium2.PdfDocument(download.value.path().read_bytes()):
        printed += pdf_page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    assert len(printed) == accepted.count()
    assert min(picture.get_px_size()[0] for picture in printed) > 330
    assert hosts == {live_server.url.split("/")[2]}
    assert not web.refusals


def test_search_and_review_while_later_sections_are_being_found(
    page, sign_in, editor, serve_web, tiny_models, assert_accessible
):
    serve_web(pictures(["A volcano erupts"]))
    book = make_book(figures=0)
    photos = make_entries(2, first_seed=50, caption="A lava flow {}", author="A. Author", licence="CC BY 4.0")
    give_scores(book, photos, {"1.1/1": {0: 0.9}})
    job = queue_finding(book, editor, web=True)
    sign_in(page, editor)
    page.goto(f"/books/cells/curate/{book.sections.first().pk}/")
    expect(page.get_by_text("Still finding pictures")).to_be_visible()
    page.keyboard.press("s")
    page.get_by_role("searchbox").fill("volcano")

    give_scores(book, photos, {"1.1/1": {0: 0.9}, "1.2/1": {1: 0.9}})
    Job.objects.filter(pk=job.pk).update(state=Job.State.DONE, finished=timezone.now() - LAST_POLLS)
    expect(page.locator("#to-next-waiting")).to_be_attached()
    expect(page.locator("#finding")).to_have_count(0)

    page.keyboard.press("Enter")  # The dialog, its words and the focus have stayed.
    choice = page.get_by_role("button", name="A volcano erupts").first
    expect(choice).to_be_visible()
    assert_accessible(page)
    choice.click()
    expect(page.locator(".picture-card")).to_contain_text(["A volcano erupts"])
    assert Decision.objects.get(state="pinned").entry == WebPicture.objects.get().entry
    assert Decision.objects.get(state="rejected").entry == photos[0]


def test_suggestions_that_come_for_an_open_section_wait_to_be_shown(page, sign_in, editor, serve_web):
    serve_web([])
    book = make_book(figures=0)
    photos = make_entries(2, caption="A lava flow {}", author="A. Author", licence="CC BY 4.0")
    give_scores(book, photos, {"1.1/1": {0: 0.9}})
    queue_finding(book, editor, web=True)
    sign_in(page, editor)
    with page.expect_response("**/opened/"):
        page.goto(f"/books/cells/curate/{book.sections.first().pk}/")

    give_scores(book, photos, {"1.1/1": {0: 0.9}, "1.1/2": {1: 0.9}})
    expect(page.locator("#show-new")).to_be_visible()
    expect(page.locator(".picture-card")).to_have_count(1)
    page.keyboard.press("g")
    expect(page.locator(".picture-card")).to_have_count(2)
    expect(page.locator("#show-new")).to_have_count(0)
