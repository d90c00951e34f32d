"""A rater's personal link and what hangs from it."""

from datetime import timedelta

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django_htmx.http import HttpResponseClientRedirect

from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant, Task
from annotation.prolific.links import completion_url
from annotation.rater_pages.access import rater_view, visiting
from annotation.rater_pages.layout import picture_urls
from annotation.rater_pages.rendering import BUILT_IN_PRACTICE_PICTURE, PageRenderer
from annotation.rater_pages.undo import can_undo_finish, undo_finish
from annotation.rating import drafts, participation, saving, steps, visits
from annotation.rating.pages import current_page, is_on_screen, page_key, pictures_on
from enrich_site.errors import InputError
from enrich_site.versions import StaleError
from retrieval.bank.files import picture_response

State = Participant.State
Step = Participant.Step
JUST_FINISHED = timedelta(seconds=20)


@rater_view("GET", "HEAD", "POST")
def work(request: HttpRequest, token: str) -> HttpResponse:
    """Shows wherever the person has got to, and takes every form but a task's own."""
    with visiting(token) as (participant, task):
        if request.method == "POST":
            return _take_form(request, participant, task)
        task = participation.next_task(participant, task)
    return _show_where_they_are(participant, task)


def _show_where_they_are(participant: Participant, task: Task | None) -> HttpResponse:
    campaign = participant.campaign
    renderer = PageRenderer(campaign, participant.pseudonym)
    if participant.state not in (State.INVITED, State.ACTIVE):
        return _farewell(renderer, participant)
    if participant.excluded:
        return renderer.notice("excluded")
    if participant.state == State.INVITED and campaign.state == Campaign.State.OPEN:
        return renderer.welcome()
    if participant.state == State.ACTIVE and participant.must_consent:
        return renderer.step(steps.CONSENT)
    if task is None:
        return renderer.notice(participation.why_no_work(campaign))
    if participant.step == Step.TASKS:
        return _show_task("task", renderer, task)
    if participant.step == Step.PRACTICE:
        return renderer.practice(_practice_picture_url(participant))
    return renderer.step(participant.step, steps.tries_used(participant))


def _take_form(request: HttpRequest, participant: Participant, task: Task | None) -> HttpResponse:
    campaign = participant.campaign
    form = request.POST
    if participant.excluded or campaign.state == Campaign.State.CLOSED:
        return redirect(request.path)

    if "reconsider" in form:
        participation.reconsider(participant)
    elif "undo" in form:
        undo_finish(participant, task)
    elif participant.state == State.INVITED and campaign.state == Campaign.State.OPEN:
        participation.start(participant)
    elif participant.state != State.ACTIVE:
        pass
    elif "stop" in form:
        _stop(participant, task, form.get("stop", ""))
    elif "back" in form:
        saving.take_back(task, form.get("back", ""))
    elif form.get("step") != steps.current_step(participant):
        _check_step_sent_before(request, participant)
    elif form["step"] == Step.PRACTICE and "done" not in form:
        renderer = PageRenderer(campaign, participant.pseudonym)
        return renderer.practice_feedback(_practice_picture_url(participant), dict(form.lists()))
    else:
        _take_step(request, participant, task)
    return redirect(request.path)


def _take_step(request: HttpRequest, participant: Participant, task: Task | None) -> None:
    step = steps.current_step(participant)
    posted = dict(request.POST.lists())
    if step == steps.CONSENT and "agree" in posted:
        steps.give_consent(participant, _number(request, "version"))
    elif step == steps.CONSENT and "decline" in posted:
        participation.leave(participant, State.DECLINED)
    elif step == Step.QUESTIONNAIRE:
        steps.answer_questionnaire(participant, posted)
    elif step == Step.COMPREHENSION:
        may_go_on = steps.try_comprehension(participant, _number(request, "attempt"), posted)
        if not may_go_on:
            participation.leave(participant, State.SCREENED_OUT)
    elif step in (Step.GUIDELINES, Step.PRACTICE):
        steps.finish_step(participant)
    if steps.current_step(participant) != step:
        steps.keep_place(participant, task)


def _check_step_sent_before(request: HttpRequest, participant: Participant) -> None:
    """A step's form from a double click or an old tab changes nothing. Say so if it was meant to."""
    if "decline" in request.POST:
        raise StaleError(
            gettext(
                "You agreed to take part earlier, and that was not changed. You are free to stop at any time. "
                "To have your data erased, write to the person who invited you."
            )
        )
    if request.POST.get("step") == Step.QUESTIONNAIRE and not participant.must_consent:
        answers = steps.read_answers(participant.campaign, Step.QUESTIONNAIRE, dict(request.POST.lists()))
        if answers != participant.questionnaire:
            raise StaleError(saving.SENT_BEFORE)


def _stop(participant: Participant, task: Task | None, key: str) -> None:
    if task is None or not participation.can_stop(task):
        raise StaleError(saving.MOVED_ON)
    if key and key != page_key(task):
        raise StaleError(saving.MOVED_ON)
    participation.leave(participant, State.FINISHED)


def _show_task(template: str, renderer: PageRenderer, task: Task) -> HttpResponse:
    participant = task.participant
    page = current_page(task)
    return renderer.task(
        template,
        task,
        page,
        picture_urls(task, page),
        path=participant.path,
        key=page_key(task),
        sequence=task.draft_sequence,
        may_go_back=saving.can_take_back(task),
        may_stop=participation.can_stop(task),
    )


def _farewell(renderer: PageRenderer, participant: Participant) -> HttpResponse:
    onward = ""
    if participant.code and participant.session_id:
        onward = completion_url(participant.code)
    may_reconsider = participation.can_reconsider(participant)
    # Someone who comes back later wants to read their code, not to be sent away again.
    has_just_finished = participant.finished_at and timezone.now() - participant.finished_at < JUST_FINISHED
    leaving = onward and has_just_finished and not may_reconsider
    response = renderer.render(
        "farewell",
        participant=participant,
        onward=onward,
        leaving=leaving,
        may_reconsider=may_reconsider,
        may_undo=can_undo_finish(participant),
    )
    if leaving:
        response["Refresh"] = f"5; url={onward}"
    return response


@rater_view("POST")
def submit(request: HttpRequest, token: str) -> HttpResponse:
    """Stores a page. For htmx the reply is the next one, which saves a round trip."""
    posted = dict(request.POST.lists())
    with visiting(token) as (participant, task):
        stored = saving.submit_page(participant, task, request.POST.get("page", ""), posted)
        task = participation.next_task(participant, task) if stored else None
    if "HX-Request" not in request.headers:
        return redirect(participant.path)
    if task is None:
        return HttpResponseClientRedirect(participant.path)
    return _show_task("_task_form", PageRenderer(participant.campaign), task)


@rater_view("POST")
def save(request: HttpRequest, token: str) -> HttpResponse:
    """Merges a page's changes into its draft, and replies with the whole draft."""
    posted = dict(request.POST.lists())
    with visiting(token) as (_, task):
        if task is None or not is_on_screen(task, request.POST.get("page", "")):
            raise StaleError(saving.MOVED_ON)
        page = current_page(task)
        drafts.save_draft(task, page, _number(request, "sequence"), posted)
    return JsonResponse({"sequence": task.draft_sequence, "answers": drafts.as_form_data(page, task.draft)})


@rater_view("GET", "HEAD")
def picture(request: HttpRequest, token: str, task: int, position: int, number: int) -> HttpResponse:
    current = visits.unfinished_task(token)
    if current is None or not is_on_screen(current, f"{task}.{position}"):
        raise Http404
    item_pictures = pictures_on(current)
    image = item_pictures[number].image if number < len(item_pictures) else None
    if image is None:
        raise Http404
    return picture_response(image)


@rater_view("GET", "HEAD")
def practice_picture(request: HttpRequest, token: str) -> HttpResponse:
    image = visits.participant_with(token).campaign.practice_image
    if image is None:
        raise Http404
    return picture_response(image)


def _practice_picture_url(participant: Participant) -> str:
    if participant.campaign.practice_image_id:
        return reverse("rating:practice_picture", args=[participant.token])
    return static(BUILT_IN_PRACTICE_PICTURE)


def _number(request: HttpRequest, name: str) -> int:
    text = request.POST.get(name, "")
    if not (text.isdecimal() and len(text) < 18):
        raise InputError(
            gettext("The form’s “%(name)s” is missing or is not a number. Please reload the page.") % {"name": name}
        )
    return int(text)
