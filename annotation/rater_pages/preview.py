"""A campaign as its raters will see it. Nothing here writes to the database."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt

from annotation.campaigns.queries import campaign_or_404
from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant, Task
from annotation.rater_pages.rendering import BUILT_IN_PRACTICE_PICTURE, PageRenderer
from annotation.rating import steps
from annotation.rating.pages import current_page, pages_each, pages_per_task
from enrich_site.access import researcher_only

State = Participant.State
Step = Participant.Step


@csrf_exempt  # It shares the raters' forms, and changes nothing.
@researcher_only
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    """The query says how far the researcher has got: `step`, and at the tasks the number of pages `done`."""
    campaign = campaign_or_404(request, slug)
    with translation.override(campaign.raters_language):
        return _show(request, PageRenderer(campaign, is_preview=True))


def _show(request: HttpRequest, renderer: PageRenderer) -> HttpResponse:
    campaign = renderer.campaign
    step = request.GET.get("step", "")
    if step == Step.TASKS:
        return _task(request, renderer)
    if request.method == "POST":
        return _take_form(request, renderer, step)
    if step not in steps.steps_of(campaign):
        return renderer.welcome()
    if step == Step.PRACTICE:
        return renderer.practice(_practice_picture_url(campaign))
    return renderer.step(step)


def _take_form(request: HttpRequest, renderer: PageRenderer, step: str) -> HttpResponse:
    campaign = renderer.campaign
    posted = dict(request.POST.lists())
    own_steps = steps.steps_of(campaign)
    if step not in own_steps:
        return _go_to(request, step=own_steps[0])
    if step == Step.PRACTICE and "done" not in posted:
        return renderer.practice_feedback(_practice_picture_url(campaign), posted)
    if "decline" in posted:
        return _farewell(renderer, State.DECLINED, campaign.no_consent_code)
    if step == Step.COMPREHENSION:
        answers = steps.read_answers(campaign, step, posted)
        if not steps.passes_comprehension(campaign, answers):
            return _failed_comprehension(request, renderer)
    return _go_to(request, step=steps.step_after(campaign, step))


def _failed_comprehension(request: HttpRequest, renderer: PageRenderer) -> HttpResponse:
    if request.POST.get("attempt") == str(steps.TRIES):
        return _farewell(renderer, State.SCREENED_OUT, renderer.campaign.screen_out_code)
    return renderer.step(Step.COMPREHENSION, tries_used=1)


def _task(request: HttpRequest, renderer: PageRenderer) -> HttpResponse:
    campaign = renderer.campaign
    done = _pages_done(request)
    if request.method == "POST":
        return _go_to(request, step=Step.TASKS, done=done + 1)
    total = pages_each(campaign)
    if campaign.imported or not (total and campaign.items_ready):
        return renderer.notice("refused", message="This campaign has no task to show, or is still being prepared.")
    if done >= total:
        return _farewell(renderer, State.FINISHED, campaign.completion_code)

    tasks_done, pages_into_task = divmod(done, pages_per_task(campaign))
    task = Task(
        participant=Participant(campaign=campaign, pages_done=done, tasks_done=tasks_done),
        item=campaign.items.order_by("position")[tasks_done],
        seat=0,
        position=pages_into_task + 1,
    )
    page = current_page(task)
    urls = [picture.image.display_url if picture.image else "" for picture in page.item_pictures]
    return renderer.task("task", task, page, urls)


def _pages_done(request: HttpRequest) -> int:
    done = request.GET.get("done", "")
    return int(done) if done.isdecimal() and len(done) < 9 else 0


def _practice_picture_url(campaign: Campaign) -> str:
    if campaign.practice_image:
        return campaign.practice_image.display_url
    return static(BUILT_IN_PRACTICE_PICTURE)


def _farewell(renderer: PageRenderer, state: str, code: str) -> HttpResponse:
    return renderer.render("farewell", participant=Participant(state=state, code=code))


def _go_to(request: HttpRequest, **query: object) -> HttpResponse:
    return redirect(f"{request.path}?{urlencode(query)}")
