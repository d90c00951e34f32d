"""Campaigns of version 0.1.0 get their systems from signatures. Those below are in the form that it wrote."""

from importlib import import_module

import pytest
from django.apps import apps

from annotation.models.systems import links_of
from assignment.models.systems import System
from retrieval.models.vectors import Encoder
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.rater import rating_campaign
from tests.factories.runs import make_run, upload_run
from tests.factories.stats import study_of

pytestmark = pytest.mark.django_db

GOLD = "system:gold|book:cells@1|version:0.1.0"
JOINT = (
    "system:joint|book:{book}@1|budget:gold|unit:subsection|scope:section|beta:auto|tau:auto|method:phrases"
    "|encoder:{encoder}|captions:none|bank:15@16cfdddd82b40b42|places:{places}|version:0.1.0"
)
ENRICH = (
    "system:enrich|book:cells@1|budget:gold|unit:paragraph|scope:book|beta:2.0|tau:0.1|method:enrich-quick"
    "|encoder:/models/a|b; c:d|captions:original|bank:15@16cfdddd82b40b42|places:6|version:0.1.0"
)
UPLOADED = "system:uploaded|book:cells@1|content:eb061e31ef22|version:0.1.0"


def joint(book="cells", encoder="some/model", places=2):
    return JOINT.format(book=book, encoder=encoder, places=places)


def upgraded(signatures):
    campaign = rating_campaign(1, tuple(signatures))
    campaign.systems = [{"name": name, "signature": signature} for name, signature in signatures.items()]
    campaign.save()
    import_module("annotation.migrations.0004_link_campaigns_to_systems").link_campaigns_to_systems(apps, None)
    return campaign


def test_two_stored_waves_pool_as_one_system():
    first = upgraded({"Gold": GOLD, "Joint": joint()})
    second = upgraded({"Gold": GOLD, "Joint": f"{joint(places=4)}; {joint('wars')}"})

    assert study_of(first, pool=second.slug).ratings.systems == ["Gold", "Joint"]


def test_stored_namesakes_that_chose_other_pictures_for_one_section_stay_apart():
    first = upgraded({"Joint": joint()})
    second = upgraded({"Joint": joint()})
    [other] = make_entries(1, first_seed=9)
    second.items.get().item_pictures.update(image=other.image)

    assert study_of(first, pool=second.slug).ratings.systems == ["Joint", f"Joint ({second.slug})"]


def test_a_name_that_held_two_encoders_keeps_both_and_pools_with_neither():
    Encoder.objects.create(name="checkpoints/e77572a25355ea16", label="Tuned")
    plain = upgraded({"Joint": joint()})
    mixed = upgraded({"Joint": f"{joint()}; {joint(encoder='checkpoints/e77572a25355ea16')}"})

    assert sorted(link.system.label for link in mixed.system_links.all()) == ["Joint", "Joint, Tuned"]
    assert study_of(plain, pool=mixed.slug).ratings.systems == ["Joint", f"Joint ({mixed.slug})"]


def test_every_setting_is_read():
    upgraded({"Enrich": ENRICH})

    system = System.objects.get()

    assert system.label == "Enrich, quick, by paragraph, whole book, β 2.0, τ 0.1"
    assert system.description == (
        "/models/a|b; c:d; captions as imported; the method of Enrich 0.2 and before; collections not recorded"
    )


def test_gold_and_uploads_are_the_systems_that_new_runs_get():
    campaign = upgraded({"Gold": GOLD, "Theirs (run 9)": UPLOADED})
    book = make_book()

    gold = make_run(book, "gold")
    theirs = upload_run(book, "Theirs", [("1.1/1", make_entries(1)[0], None)])

    assert set(links_of(campaign)) == {("Gold", gold.system_id), ("Theirs (run 9)", theirs.system_id)}
