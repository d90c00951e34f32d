"""Campaigns with frozen items, and submitted work, built without books or runs."""

import re
from datetime import timedelta

from django.db.models import F
from django.test import Client
from django.utils import timezone
from lxml import html

from annotation.models.answers import Answer, Page, Span
from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture, Passage
from annotation.models.participants import Participant, Task
from annotation.tasks.kind import default_settings, kind_of
from annotation.tasks.questions import HIGHLIGHT, parse_questions
from annotation.tasks.spans import is_whole_paragraph
from tests.factories.bank import make_entries

SYSTEMS = ("gold", "local", "global", "joint")
PARAGRAPH = "The tower has a green copper roof. It was built in 1820. Two lions guard the door."
NO_EXTRAS = {"practice": {}, "comprehension": [], "attention_checks": []}


def make_campaign(kind="rating", researcher=None, **fields):
    """An open campaign with no items, and no practice or checks unless they are given.

    It has the paper's protocol, and its wording, unless `protocol="short"` is given.
    """
    slug = fields.pop("slug", f"study-{Campaign.objects.count() + 1}")
    values = {"name": slug, "state": "open", **default_settings(kind), **NO_EXTRAS, "protocol": "paper", **fields}
    campaign = Campaign(slug=slug, kind=kind, **values)
    kind_of(campaign).follow_protocol(campaign, keep=fields)
    campaign.save()
    if researcher:
        campaign.researchers.add(researcher)
    return campaign


def rating_campaign(sections=1, systems=SYSTEMS, pictures=1, **fields):
    """Each section has two subsections, and each system puts `pictures` in the first."""
    campaign = make_campaign("rating", systems=[{"name": name} for name in systems], **fields)
    entries = make_entries(len(systems) * pictures)
    for n in range(sections):
        passage = Passage.objects.create(
            campaign=campaign,
            key=f"1.{n + 1}",
            title=f"Towers {n + 1}",
            book="buildings",
            subject="history",
            subsections=[
                {"key": f"1.{n + 1}/1", "title": "Roofs", "html": f"<p>{PARAGRAPH}</p>"},
                {"key": f"1.{n + 1}/2", "title": "Doors", "html": "<p>Oak <b>lasts</b>.</p>"},
            ],
        )
        item = campaign.items.create(position=n, passage=passage, open_places=campaign.raters_per_item)
        ItemPicture.objects.bulk_create(
            ItemPicture(
                item=item,
                system=systems[index // pictures],
                subsection=f"1.{n + 1}/1",
                position=index % pictures + 1,
                image_id=entry.image_id,
                name=entry.name,
            )
            for index, entry in enumerate(entries)
        )
    return campaign


def pair_campaign(kind="highlighting", texts=(PARAGRAPH,), **fields):
    """A screening or highlighting campaign with one pair for each text."""
    campaign = make_campaign(kind, **fields)
    [entry] = make_entries(1)
    passages = Passage.objects.bulk_create(
        Passage(
            campaign=campaign,
            key=f"p{n + 1}",
            text=text,
            sentences=[match.span() for match in re.finditer(r"[^.]+\.?\s*", text)],
        )
        for n, text in enumerate(texts)
    )
    items = Item.objects.bulk_create(
        Item(campaign=campaign, position=n, passage=passage, open_places=campaign.raters_per_item)
        for n, passage in enumerate(passages)
    )
    ItemPicture.objects.bulk_create(ItemPicture(item=item, image_id=entry.image_id, name=entry.name) for item in items)
    return campaign


def make_participant(campaign, **fields):
    """Someone who is past the guidelines."""
    values = {"step": "tasks", "started_at": timezone.now(), **fields}
    return Participant.objects.create(campaign=campaign, **values)


def record_page(participant, item, values, system="", seconds=60, spans=()):
    """Store a page as if submitted, with {question key: value} for each of its pictures."""
    campaign, now = participant.campaign, timezone.now()
    task, created = Task.objects.get_or_create(
        participant=participant, item=item, defaults={"seat": item.tasks.count(), "finished": True}
    )
    if created:
        Item.objects.filter(pk=item.pk, open_places__gt=0).update(open_places=F("open_places") - 1)
    page = Page.objects.create(
        campaign=campaign,
        task=task,
        system=system,
        position=task.pages.count() + 1,
        started_at=now - timedelta(seconds=seconds),
        submitted_at=now,
        seconds=seconds,
        whole_paragraph=is_whole_paragraph(item.passage.text, item.passage.sentences, spans),
    )
    scorers = {question.key: question.score for question in parse_questions(campaign.questions)}
    for item_picture in item.item_pictures.filter(system=system):
        for key, value in values.items():
            score = scorers[key](value) if key in scorers else None
            answer = Answer.objects.create(
                campaign=campaign, page=page, item_picture=item_picture, question=key, value=value, score=score
            )
            for start, end in spans if key == HIGHLIGHT else ():
                text = item.passage.text[start:end]
                Span.objects.create(answer=answer, start=start, end=end, text=text)
    Participant.objects.filter(pk=participant.pk).update(
        pages_done=F("pages_done") + 1,
        tasks_done=F("tasks_done") + int(created),
        seconds=F("seconds") + seconds,
    )
    return page


def record_highlight(participant, item, *phrases):
    """Store a highlighting answer that marks these phrases, or "nothing here"."""
    starts = [item.passage.text.index(phrase) for phrase in phrases]
    spans = [(start, start + len(phrase)) for start, phrase in zip(starts, phrases, strict=True)]
    value = "marked" if spans else "nothing"
    return record_page(participant, item, {HIGHLIGHT: value}, spans=spans)


class Visitor:
    """A browser without a browser: opens a link, and sends the form that is on the page."""

    def __init__(self, path, client=None):
        self.client = client or Client()
        self.open(path)

    def open(self, path=None):
        return self._show(self.client.get(path or self.path, follow=True))

    def send(self, fields=None):
        """Post the page's hidden fields and these. Stays where it is if the reply is an error."""
        response = self.client.post(self.form.action or self.path, self.hidden | (fields or {}), follow=True)
        return self._show(response) if response.status_code == 200 else response

    def save(self, sequence, fields):
        return self.client.post(f"{self.path}save/", self.hidden | {"sequence": sequence} | fields)

    def answers(self, pick=0):
        """The `pick`th choice of every required question, and of the answer buttons."""
        groups = [question.xpath(".//input") for question in self.form.xpath(".//*[@data-required]")]
        fields = {inputs[0].name: inputs[pick].get("value") for inputs in groups if inputs}
        for main in self.form.xpath(".//*[@data-main]"):
            buttons = self.form.xpath(".//*[@data-answer]")
            fields[main.name] = buttons[min(pick, len(buttons) - 1)].get("value")
        return fields

    def answer(self, pick=0):
        return self.send(self.answers(pick))

    @property
    def form(self):
        return self.page.xpath("//main//form")[0]

    @property
    def hidden(self):
        return {field.name: field.value for field in self.form.xpath(".//input[@type='hidden']")}

    @property
    def heading(self):
        return self.page.xpath("//main//h1")[0].text_content()

    @property
    def participant(self):
        return Participant.objects.get(token=self.path.split("/")[2])

    def _show(self, response):
        self.response, self.path = response, response.wsgi_request.get_full_path()
        self.text = response.content.decode()
        self.page = html.fromstring(self.text)
        return response


def at_work(campaign):
    """A new rater, looking at their first task."""
    return Visitor(make_participant(campaign).path)
