"""One zip for replication: the answers, the guidelines, what raters saw, and the results."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.module_loading import import_string

from annotation.answer_export.files import export_names, file_lines
from annotation.models.campaigns import Campaign
from annotation.models.items import Item
from annotation.results.files import file_names, get_file
from annotation.results.study import Study
from annotation.tasks.questions import parse_questions
from annotation.tasks.translation import translated, translated_question
from enrich_site.downloads import Member, zip_chunks
from retrieval.models.images import Entry, Image
from retrieval.pixels.files import read_file

JUDGES_MEMBERS = "annotation.judges.results.archive_members"  # by name, as that package builds on this one


def archive_chunks(study: Study) -> Iterator[bytes]:
    return zip_chunks(_members(study))


def _members(study: Study) -> Iterator[Member]:
    yield "README.txt", [render_to_string("annotation/results/archive_readme.txt", {"study": study})]
    for campaign in study.campaigns:
        for name, chunks in _campaign_members(campaign):
            yield f"campaigns/{campaign.slug}/{name}", chunks
    for image in Image.objects.filter(item_pictures__item__campaign__in=study.campaigns).distinct().iterator():
        yield f"pictures/{image.sha256}.{image.extension}", [read_file(image.path("display"))]
    yield "pictures/credits.txt", _credit_lines(study)
    for name in file_names(study):
        yield f"results/{name}", [get_file(study, name)]
    yield from import_string(JUDGES_MEMBERS)(study)


def _credit_lines(study: Study) -> Iterator[str]:
    entries = Entry.objects.filter(image__item_pictures__item__campaign__in=study.campaigns)
    for entry in entries.distinct().order_by("image").iterator():
        if entry.credit:
            yield f"{entry.image_id}: {entry.credit}\n"


def _campaign_members(campaign: Campaign) -> Iterator[Member]:
    for name in export_names(campaign):
        yield name, file_lines(campaign, name)
    if campaign.imported:
        return
    yield "guidelines.md", [campaign.guidelines]
    for consent in campaign.consents.all():
        yield f"consent-{consent.version}.md", [consent.text]
        if consent.translation:
            yield f"consent-{consent.version}.{consent.language}.md", [consent.translation]
    yield from _translated_wording(campaign)
    items = campaign.items.select_related("passage").prefetch_related("item_pictures__image").order_by("position")
    for item in items.iterator(chunk_size=200):
        yield f"shown/item-{item.position}.html", [_item_page(campaign, item)]


def _translated_wording(campaign: Campaign) -> list[Member]:
    """The guidelines and questions in the raters' language, unless that is English."""
    language = campaign.raters_language
    if language == settings.LANGUAGE_CODE:
        return []
    with translation.override(language):
        guidelines = translated(campaign.guidelines)
        questions = [asdict(translated_question(question)) for question in parse_questions(campaign.questions)]
    return [
        (f"guidelines.{language}.md", [guidelines]),
        (f"questions.{language}.json", [json.dumps(questions, ensure_ascii=False, indent=2)]),
    ]


def _item_page(campaign: Campaign, item: Item) -> str:
    """What raters saw of an item, as a web page."""
    pictures = sorted(item.item_pictures.all(), key=lambda picture: picture.position)
    pictures_in = defaultdict(list)
    for picture in pictures:
        pictures_in[picture.system, picture.subsection].append(picture)
    pages = []
    for system in campaign.system_names:
        subsections = [(subsection, pictures_in[system, subsection["key"]]) for subsection in item.passage.subsections]
        pages.append((system, subsections))
    context = {"campaign": campaign, "passage": item.passage, "pages": pages, "pictures": pictures}
    return render_to_string("annotation/results/archive_item.html", context)
