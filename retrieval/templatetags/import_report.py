from django import template

register = template.Library()


@register.filter
def split_places(note: str) -> dict[str, str]:
    """A line of an import report as its `opening`, and the `places` that close it in brackets, if it has any."""
    opening, _, places = note.partition(" (")
    if not places.endswith(")."):
        return {"opening": note, "places": ""}
    return {"opening": opening, "places": places.removesuffix(").")}
