"""A rater's personal link and what hangs from it."""

from datetime import timedelta
from functools import lru_cache

from django.db.models import Max
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect

from annotation.models.campaigns import Campaign
from annotation.models.items import Item
from annotation.models.participants import Participant, Task
from annotation.rating import allocation, journey, saving
from annotation.rating.entry import rater_view
from annotation.rating.screens import Screens
from annotation.rating.sheets import exhibits_on, pages_per_task, picture_paths, sheet_of
from enrich_site.errors import InputError
from retrieval.bank.files import picture_response

State, Step = Participant.State, Participant.Step
BUILT_IN_PRACTICE = "practice.svg"


@rater_view("GET", "HEAD", "POST")
def work(request: HttpRequest, token: str) -> HttpResponse:
    """Shows wherever the person has got to, and takes the forms of the steps before the work."""
    participant, task = journey.find(token)
    campaign, screens = participant.campaign, Screens(participant.campaign, participant.pseudonym)
    posting, step = request.method == "POST", journey.current_step(participant)
    if participant.state not in (State.INVITED, State.ACTIVE):
        return _farewell(screens, participant)
    if participant.excluded:
        return screens.notice("excluded")
    if participant.state == State.INVITED:
        if not posting and campaign.state == Campaign.State.OPEN:
            return screens.draw("welcome")
        started = journey.start(participant)
        return redirect(request.path) if started else screens.notice(journey.why_no_work(campaign))
    if task:
        allocation.renew(task)
    if step == Step.TASKS or campaign.state == Campaign.State.CLOSED:
        if posting and "stop" in request.POST and not campaign.items_per_rater and participant.tasks_done:
            journey.leave(participant, State.FINISHED)
        elif posting and "back" in request.POST:
            saving.take_back(task, request.POST["back"])
        return redirect(request.path) if posting else _work_screen(screens, participant, task)
    if posting:
        return _take_step(request, screens, participant, step)
    if step == Step.PRACTICE:
        return screens.practice(_practice_picture(participant))
    return screens.step(step, journey.tries_used(participant))


def _take_step(request: HttpRequest, screens: Screens, participant: Participant, step: str) -> HttpResponse:
    posted = dict(request.POST.lists())
    if request.POST.get("step") != step:
        pass  # A form sent twice, or from an old tab.
    elif step == journey.CONSENT and "agree" in posted:
        journey.give_consent(participant, _number(request, "version"))
    elif step == journey.CONSENT and "decline" in posted:
        journey.leave(participant, State.DECLINED)
    elif step == Step.QUESTIONNAIRE:
        journey.answer_questionnaire(participant, posted)
    elif step == Step.COMPREHENSION:
        journey.try_comprehension(participant, _number(request, "attempt"), posted)
    elif step == Step.PRACTICE and "done" not in posted:
        return screens.practice(_practice_picture(participant), posted)
    elif step != journey.CONSENT:
        journey.finish_step(participant)
    return redirect(request.path)


def _work_screen(screens: Screens, participant: Participant, task: Task | None) -> HttpResponse:
    if task := journey.next_task(participant, task):
        return _task_screen("task", screens, task)
    if participant.state == State.ACTIVE:
        return screens.notice(journey.why_no_work(participant.campaign))
    return _farewell(screens, participant)


def _task_screen(template: str, screens: Screens, task: Task, just_sent: bool = False) -> HttpResponse:
    participant, campaign, sheet = task.participant, screens.campaign, sheet_of(task)
    items = _item_count(campaign.pk, campaign.token)
    return screens.sheet(
        template,
        sheet,
        task.draft,
        picture_paths(task, sheet),
        path=participant.path,
        key=saving.page_key(task),
        sequence=task.draft_sequence,
        position=task.position,
        done=participant.pages_done,
        total=min(campaign.items_per_rater or items, items) * pages_per_task(campaign),
        may_go_back=just_sent and campaign.kind == Campaign.Kind.SCREENING,
        may_stop=not campaign.items_per_rater and participant.tasks_done and task.position == 1,
    )


@lru_cache(maxsize=256)
def _item_count(campaign: int, token: str) -> int:
    """Items are frozen before anyone works on them. The token tells a reused id from its forerunner."""
    return int(Item.objects.filter(campaign=campaign).aggregate(last=Max("position"))["last"]) + 1


def _farewell(screens: Screens, participant: Participant) -> HttpResponse:
    onward = ""
    if participant.code and participant.session_id:
        from annotation.prolific.links import completion_url

        onward = completion_url(participant.code)
    # Someone who comes back later wants to read their code, not to be sent away again.
    just_now = participant.finished_at and timezone.now() - participant.finished_at < timedelta(seconds=20)
    response = screens.draw("farewell", participant=participant, onward=onward, leaving=onward and just_now)
    if onward and just_now:
        response["Refresh"] = f"5; url={onward}"
    return response


@rater_view("POST")
def submit(request: HttpRequest, token: str) -> HttpResponse:
    """Stores a page. For htmx the reply is the next one, which saves a round trip."""
    participant, task = journey.find(token)
    stored = saving.submit_page(participant, task, request.POST.get("page", ""), dict(request.POST.lists()))
    if "HX-Request" not in request.headers:
        return redirect(participant.path)
    if stored and journey.current_step(participant) == Step.TASKS and (task := journey.next_task(participant, task)):
        return _task_screen("_sheet", Screens(participant.campaign), task, just_sent=True)
    return HttpResponseClientRedirect(participant.path)


@rater_view("POST")
def save(request: HttpRequest, token: str) -> HttpResponse:
    _, task = journey.find(token)
    saving.save_draft(task, request.POST.get("page", ""), _number(request, "sequence"), dict(request.POST.lists()))
    return HttpResponse(status=204)


@rater_view("GET", "HEAD")
def picture(request: HttpRequest, token: str, task: int, position: int, number: int) -> HttpResponse:
    _, current = journey.find(token)
    on_screen = current and current.shown_at and (current.pk, current.position) == (task, position)
    exhibits = exhibits_on(current) if current and on_screen else []
    if number >= len(exhibits) or (image := exhibits[number].image) is None:
        raise Http404
    return picture_response(image)


@rater_view("GET", "HEAD")
def practice_picture(request: HttpRequest, token: str) -> HttpResponse:
    image = journey.find(token)[0].campaign.practice_image
    if image is None:
        raise Http404
    return picture_response(image)


def _practice_picture(participant: Participant) -> str:
    if participant.campaign.practice_image_id:
        return reverse("rating:practice_picture", args=[participant.token])
    return static(BUILT_IN_PRACTICE)


def _number(request: HttpRequest, name: str) -> int:
    text = request.POST.get(name, "")
    if not (text.isdecimal() and len(text) < 18):
        raise InputError(f"The form's {name} is missing or is not a number. Please reload the page.")
    return int(text)
