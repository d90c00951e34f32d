import pytest
from playwright.sync_api import expect

from assignment.models.runs import Run
from retrieval.encoders.registry import save_checkpoint
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.ranking import tiny_encoder


@pytest.mark.usefixtures("tiny_models")
def test_a_researcher_tells_a_fine_tuned_run_from_the_base_run(
    page, sign_in, researcher, run_jobs, assert_accessible, tmp_path
):
    make_entries(6)
    make_book()
    tiny_encoder(tmp_path, seed=1)
    save_checkpoint(tmp_path, "Tuned")
    sign_in(page, researcher)
    for encoder in (0, 1):
        page.goto("/books/cells/runs/")
        page.get_by_text("Method settings").click()
        page.get_by_label("Encoder").select_option(index=encoder)
        page.get_by_role("button", name="Start the runs").dblclick()
        page.wait_for_url("**/jobs/**")
        assert len(run_jobs()) == 1
        page.wait_for_url("**/compare/**")

    page.goto("/books/cells/runs/")

    assert Run.objects.count() == 9
    expect(page.get_by_role("row", name="Joint, Tuned")).to_contain_text("fine-tuned encoder “Tuned”; all collections")
    assert_accessible(page)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
