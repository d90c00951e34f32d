import io

import pytest
from PIL import Image as Pillow
from PIL import ImageDraw

from assignment.layout.crops import Box, Crop, checked_crop
from assignment.layout.layouts import layouts_of
from assignment.models.curation import Decision
from enrich_site.errors import InputError
from retrieval.bank.store import NewPicture
from retrieval.models.web import WebPicture
from retrieval.picture_text.store import Line, save_lines
from tests.factories.bank import photo, store


def drawing(size):
    paper = Pillow.new("RGB", size, "white")
    ImageDraw.Draw(paper).line([(0, 0), size], "black", 3)
    saved = io.BytesIO()
    paper.save(saved, "PNG")
    return saved.getvalue()


def layout_of(data, line_pixels=None, **wish):
    [entry] = store(NewPicture("a", data))
    if line_pixels is not None:
        save_lines({entry.image_id: [Line("label", 0.9, pixels / entry.image.height) for pixels in line_pixels]})
    [layout] = layouts_of([Decision(entry=entry, **wish)])
    return layout


@pytest.mark.parametrize(
    ("is_drawing", "pixels", "line_pixels", "size"),
    [
        (False, (800, 600), None, "small"),
        (False, (800, 600), [12], "small"),  # a signature
        (False, (800, 600), [12, 12, 12], "full"),
        (False, (900, 300), [], "medium"),
        (False, (300, 100), [], "small"),  # too few pixels to be larger
        (True, (800, 600), None, "medium"),
        (True, (1200, 300), None, "full"),
        (True, (1000, 300), None, "medium"),
        (True, (300, 200), None, "small"),
        (True, (800, 600), [], "small"),
        (True, (800, 600), [45, 45], "small"),
        (True, (800, 600), [10, 30, 30, 30], "medium"),  # with a subscript
        (True, (800, 600), [20], "medium"),  # At full width it would be blurred.
        (True, (800, 600), [18], "full"),  # Any smaller, and it could not be read.
        (True, (1600, 1200), [36], "full"),
    ],
)
def test_the_size_that_suits_a_picture(db, is_drawing, pixels, line_pixels, size):
    data = drawing(pixels) if is_drawing else photo(1, pixels)
    assert layout_of(data, line_pixels).size == size


def test_a_crop_makes_labels_larger_and_leaves_fewer_pixels(db):
    layout = layout_of(drawing((800, 600)), [22], crop=[0, 0, 0.5, 0.5])
    assert (layout.size, layout.box, layout.dpi) == ("small", Box(0, 0, 400, 300), 169)
    assert (layout.is_too_small, layout.sharp_size) == (True, None)


def test_a_chosen_size_holds(db):
    layout = layout_of(photo(1, (900, 600)), size="full")
    assert (layout.width_cm, layout.dpi, layout.sharp_size) == (15, 152, "medium")


@pytest.mark.parametrize(
    "edges", [[0, 0, 1], [0.5, 0, 0.5, 1], [0, 0.9, 1, 0.1], [0, 0, 2, 1], [0, 0, float("nan"), 1]]
)
def test_what_is_no_crop_is_refused(edges):
    with pytest.raises(InputError, match="A crop"):
        checked_crop(edges)


def test_the_limits_of_a_crop():
    assert checked_crop([0, 0, 1, 1]) == []
    assert checked_crop([0.95, 0.1, 1, 0.15]) == [0.95, 0.1, 1, 0.15]
    assert Crop(0.95, 0.95, 1, 1).box(2, 2) == Box(1, 1, 1, 1)


def test_a_thumbnail_is_judged_by_the_full_size_to_come(db):
    [entry] = store(NewPicture("a", photo(1, (300, 100))))
    WebPicture.objects.create(entry=entry, reference="commons:A.jpg", full_width=1200)

    [layout] = layouts_of([Decision(entry=entry)])

    assert (layout.size, layout.dpi, layout.expected_dpi, layout.is_too_small) == ("medium", 76, 305, False)
