import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps
from skimage import data as samples

from retrieval.bank.editing import separate, set_blocked
from retrieval.bank.files import best_copies
from retrieval.bank.store import NewPicture
from tests.factories.bank import photo, saved, store

pytestmark = pytest.mark.django_db


def images(*files):
    return [entry.image for entry in store(*(NewPicture(f"{number}", data) for number, data in enumerate(files)))]


def graph(label="x = 15", bar=120, colour="steelblue", ink="black"):
    pixels = Image.new("RGB", (640, 480), "white")
    pen = ImageDraw.Draw(pixels)
    pen.line([(60, 40), (60, 420), (600, 420)], ink, 2)
    pen.rectangle((120, 200, 200, 419), colour)
    pen.rectangle((260, bar, 340, 419), colour)
    pen.text((280, 435), label, ink, ImageFont.load_default(14))
    return pixels


@pytest.mark.postgres
@pytest.mark.parametrize("original", [Image.fromarray(samples.astronaut()), graph()], ids=["photo", "graph"])
def test_other_sizes_and_formats_are_one_picture(original):
    small, *_ = images(saved(original.reduce(2), quality=80))
    large, *others = images(saved(original, "PNG"), saved(original, quality=60), saved(original.reduce(3), "WEBP"))
    assert {image.group for image in (small, large, *others)} == {small.pk}
    best = best_copies([small.entries.get(), large.entries.get()])
    assert [image.width for image in best.values()] == [original.width, original.width]
    assert best[large.entries.get().pk] == large


def test_a_larger_copy_under_another_or_unknown_licence_is_not_the_best_copy():
    licences = {40: "CC BY", 50: "CC BY", 60: "All rights reserved", 70: ""}
    small, medium, *_ = store(*(NewPicture(f"{n}", photo(1, (4 * n, 3 * n)), licence=licences[n]) for n in licences))
    assert best_copies([small]) == {small.pk: medium.image}


@pytest.mark.parametrize(
    ("author", "licence", "stands_in"),
    [
        ("ann  lee", "cc-by-4.0", True),
        ("Bob", "CC BY 4.0", False),
        ("Ann Lee", "CC BY 2.0", False),
        ("", "CC BY 4.0", False),
    ],
)
def test_a_larger_copy_stands_in_only_under_the_same_author_and_licence_version(author, licence, stands_in):
    small, large = store(
        NewPicture("small", photo(1, (160, 120)), author="Ann Lee", licence="CC BY 4.0"),
        NewPicture("large", photo(1, (320, 240)), author=author, licence=licence),
    )
    assert small.image.group == large.image.group
    assert best_copies([small]) == {small.pk: large.image if stands_in else small.image}


def test_graphs_that_differ_in_one_detail_stay_apart():
    graphs = [graph(), graph("x = 16"), graph("x = 1.5"), graph(bar=124), graph(colour="seagreen")]
    graphs += [ImageOps.mirror(graph()), *(graph(text, colour="#eee", ink="#ddd") for text in ("x = 15", "y = 15"))]
    assert len({image.group for image in images(*(saved(pixels, "PNG") for pixels in graphs))}) == len(graphs)


def test_a_blurry_copy_does_not_join_two_graphs():
    _, first, second = images(*(saved(pixels, "PNG") for pixels in (graph().reduce(5), graph(), graph("x = 16"))))
    assert first.group != second.group


def test_blocking_covers_copies_that_come_later():
    first, other = images(photo(1, (200, 150)), photo(2))
    set_blocked(first, True)
    [later] = images(photo(1, (400, 300)))
    other.refresh_from_db()
    assert (later.blocked, other.blocked) == (True, False)


@pytest.mark.parametrize("which", [0, 1])
def test_a_person_can_part_a_picture_from_its_group(which):
    copies = images(*(photo(1, (side * 4, side * 3)) for side in (40, 50, 60)))
    separate(copies[which])
    for copy in copies:
        copy.refresh_from_db()
    parted = copies.pop(which)
    assert copies[0].group == copies[1].group != parted.group
