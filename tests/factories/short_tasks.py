"""A campaign of the short protocol whose systems share pictures, and a rater who answers it by the page's names."""

from annotation.models.items import ItemPicture
from annotation.rating.pages import current_page
from tests.factories.bank import make_entries
from tests.factories.rater import at_work, rating_campaign

# Each system's pictures, as (subsection, name). Local and Joint chose alike.
CHOSEN = {
    "gold": [(1, "a"), (2, "b"), (2, "c")],
    "local": [(1, "a"), (1, "d")],
    "joint": [(1, "a"), (1, "d")],
}


def short_campaign(sections=1, chosen=CHOSEN, **fields):
    campaign = rating_campaign(sections, list(chosen), pictures=0, protocol="short", **fields)
    entries = dict(zip("abcd", make_entries(4), strict=True))
    for item in campaign.items.all():
        for system, pictures in chosen.items():
            for index, (subsection, name) in enumerate(pictures):
                ItemPicture.objects.create(
                    item=item,
                    system=system,
                    subsection=f"{item.passage.key}/{subsection}",
                    position=1 + [number for number, _ in pictures[:index]].count(subsection),
                    image_id=entries[name].image_id,
                    name=name,
                )
    return campaign


def page_of(visitor):
    return current_page(visitor.participant.tasks.get(finished=False))


def picture_answers(visitor, relevant="a", useful="a"):
    """The pictures whose names are given are relevant, or useful, and the others are not."""
    answers = {}
    for index, picture in enumerate(page_of(visitor).item_pictures):
        answers[f"{index}.local_relevance"] = "relevant" if picture.name in relevant else "irrelevant"
        answers[f"{index}.global_relevance"] = "somewhat relevant"  # left over, where it follows
        answers[f"{index}.image_type"] = "table"
        answers[f"{index}.usefulness"] = "yes" if picture.name in useful else "no"
    return answers


def set_answers(visitor, **taps):
    """`taps` are by system. Nothing repeats in the other sets."""
    sets = page_of(visitor).section.plan.sets
    return {each.repeats.name: taps.get(each.systems[0], "none") for each in sets if each.repeats}


def rate_short(campaign, relevant="a", useful="a", **taps):
    visitor = at_work(campaign)
    visitor.send(picture_answers(visitor, relevant, useful))
    visitor.send(set_answers(visitor, **taps))
    return visitor
