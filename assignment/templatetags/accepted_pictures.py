"""Accepted pictures for the reading view, whose own app knows nothing of curation."""

from typing import Any

from django import template

from assignment.curation.approved import ApprovedPicture, approved_pictures
from assignment.layout.layouts import layouts_of
from retrieval.models.books import Section, Subsection

register = template.Library()


@register.simple_tag
def accepted_in(section: Section) -> list[ApprovedPicture]:
    """Those that an export would have, in its order."""
    return [picture for picture in approved_pictures(section.book) if picture.subsection.section_id == section.pk]


@register.inclusion_tag("assignment/curation/_accepted.html")
def accepted_at(accepted: list[ApprovedPicture], subsection: Subsection, place: int) -> dict[str, Any]:
    """Show those that stand after `place` paragraphs of the subsection."""
    pictures = [picture for picture in accepted if picture.subsection == subsection and picture.place == place]
    return {"pictures": zip(pictures, layouts_of(pictures), strict=True) if pictures else []}
