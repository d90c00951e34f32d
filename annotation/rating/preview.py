"""A campaign as its raters will see it. Nothing here writes to the database."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.views.decorators.csrf import csrf_exempt

from annotation.campaigns.queries import campaign_or_404
from annotation.models.participants import Participant, Task
from annotation.rating import journey
from annotation.rating.screens import Screens
from annotation.rating.sheets import pages_each, pages_per_task, sheet_of
from annotation.rating.views import BUILT_IN_PRACTICE
from enrich_site.access import researcher_only

State, Step = Participant.State, Participant.Step


@csrf_exempt  # It shares the raters' forms, and changes nothing.
@researcher_only
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    screens, steps = Screens(campaign, preview=True), journey.steps_of(campaign)
    step, posting, posted = request.GET.get("step", ""), request.method == "POST", dict(request.POST.lists())
    if step not in steps:
        return _go(request, step=steps[0]) if posting else screens.draw("welcome")
    if step == Step.TASKS:
        done = request.GET.get("done", "")
        return _task(request, screens, int(done) if done.isdecimal() and len(done) < 9 else 0)
    if step == Step.PRACTICE and "done" not in posted:
        picture = campaign.practice_image.display_url if campaign.practice_image else static(BUILT_IN_PRACTICE)
        return screens.practice(picture, posted if posting else None)
    if not posting:
        return screens.step(step)
    if "decline" in posted:
        return _farewell(screens, State.DECLINED, campaign.no_consent_code)
    if step == Step.COMPREHENSION:
        slots = journey.form_slots(campaign, step)
        if not journey.understood(slots, journey.read_form(slots, posted)):
            last = request.POST.get("attempt") == str(journey.TRIES)
            return _farewell(screens, State.SCREENED_OUT, campaign.screen_out_code) if last else screens.step(step, 1)
    return _go(request, step=journey.step_after(campaign, step))


def _task(request: HttpRequest, screens: Screens, done: int) -> HttpResponse:
    campaign, pages = screens.campaign, pages_per_task(screens.campaign)
    if request.method == "POST":
        return _go(request, step=Step.TASKS, done=done + 1)
    total = pages_each(campaign)
    if campaign.imported or not (total and campaign.items_ready):
        return screens.notice("refused", message="This campaign has no task to show, or is still being prepared.")
    if done >= total:
        return _farewell(screens, State.FINISHED, campaign.completion_code)
    task = Task(
        participant=Participant(campaign=campaign, pages_done=done),
        item=campaign.items.order_by("position")[done // pages],
        seat=0,
        position=done % pages + 1,
    )
    sheet = sheet_of(task)
    urls = [item_picture.image.display_url if item_picture.image else "" for item_picture in sheet.item_pictures]
    return screens.sheet("task", sheet, {}, urls, position=task.position, done=done, total=total)


def _farewell(screens: Screens, state: str, code: str) -> HttpResponse:
    return screens.draw("farewell", participant=Participant(state=state, code=code))


def _go(request: HttpRequest, **query: object) -> HttpResponse:
    return redirect(f"{request.path}?{urlencode(query)}")
