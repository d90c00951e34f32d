import numpy as np
import pytest
from django.core.files.base import ContentFile

from enrich_site.errors import InputError
from enrich_site.progress import SILENT
from enrich_site.uploads import stash
from retrieval.bank import nearest
from retrieval.bank.jobs import NearestPictures, search_pictures
from retrieval.bank.store import NewPicture
from retrieval.encoders.jobs import embed
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.images import Caption, Entry, Image
from retrieval.ranking.bank import load_bank
from tests.factories.bank import make_entries, photo, store
from tests.factories.books import make_book

pytestmark = pytest.mark.usefixtures("db")


def test_a_books_own_captions_are_left_out_only_for_that_book():
    book = make_book(sections=1, subsections=1)
    other = make_book("rocks", figures=0)
    book.collection.entries.update(caption="Figure of a wall", alt="A wall")

    assert load_bank(book).captions == [""]
    assert load_bank(other).captions == ["Figure of a wall A wall"]
    assert load_bank(other, caption_set="").captions == [""]


def test_a_named_caption_set_replaces_the_original_one():
    [entry] = make_entries(1, caption="Original")
    Caption.objects.create(image=entry.image, set_name="drafts", text="Drafted")

    assert load_bank(caption_set="drafts").captions == ["Drafted"]
    assert load_bank(caption_set="drafts").signature != load_bank().signature
    with pytest.raises(InputError, match="no caption set “drafted”"):
        load_bank(caption_set="drafted")


def test_the_largest_copy_stands_for_near_duplicates_and_blocked_pictures_are_gone():
    small, large, blocked = store(
        NewPicture("small", photo(1, (200, 150)), "A fern"),
        NewPicture("large", photo(1, (400, 300))),
        NewPicture("no", photo(2)),
    )
    make_entries(2, "Elsewhere", first_seed=5)
    Image.objects.filter(pk=blocked.image_id).update(blocked=True)

    bank = load_bank(collections=[small.collection])

    assert (bank.names, bank.entry_ids, bank.captions) == (["large"], [large.pk], ["A fern"])
    assert bank.index == {small.image_id: 0, large.image_id: 0}


def test_an_empty_bank_says_what_to_do():
    with pytest.raises(InputError, match="Import some first"):
        load_bank()


def found(**query):
    return [result["image"] for result in search_pictures(SILENT, **query).results]


@pytest.mark.usefixtures("tiny_models")
def test_search_orders_by_cosine_and_sees_new_pictures_once_they_are_embedded():
    hashes = [entry.image_id for entry in make_entries(4)]
    assert search_pictures(SILENT, text="fern") == NearestPictures(results=[], pending=4)
    embed(SILENT)
    assert len(found(text="fern")) == 4
    hashes += [entry.image_id for entry in make_entries(3, first_seed=4)]
    cosines = image_vectors(find_encoder(), hashes) @ text_vectors(find_encoder(), ["fern"])[0]

    assert found(text="fern", limit=5) == [hashes[at] for at in np.argsort(-cosines)[:5]]
    assert found(image=hashes[5])[0] == found(upload=stash(ContentFile(photo(5), "five.jpg")))[0] == hashes[5]


@pytest.mark.usefixtures("tiny_models")
@pytest.mark.parametrize("first_look", [1, 100])
def test_search_filters_however_far_down_the_pictures_are(monkeypatch, first_look):
    monkeypatch.setattr(nearest, "FIRST_LOOK", first_look)
    make_entries(5)
    free, blocked = make_entries(2, "Free", first_seed=5, licence="CC0")
    Image.objects.filter(pk=blocked.image_id).update(blocked=True)
    embed(SILENT)

    assert found(text="fern", collection_id=free.collection_id) == [free.image_id]
    assert found(text="fern", licences=[free.licence_code]) == [free.image_id]
    assert len(found(text="fern")) == Entry.objects.count() - 1
