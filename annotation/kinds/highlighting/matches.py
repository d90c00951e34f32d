"""Publishing a highlighting campaign's settled sentences, as the ground truth on which aligners are evaluated."""

from annotation.adjudication.verdicts import answered_pairs
from annotation.campaigns.publishing import truth_key
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from retrieval.alignment.truth import save_truth
from retrieval.models.alignment import GroundTruth, Match
from retrieval.models.images import Entry


def publish_matches(campaign: Campaign) -> None:
    matches = _settled_matches(campaign)
    if matches:
        save_truth(truth_key(campaign), campaign.name, campaign.researchers.all(), matches)
    else:
        GroundTruth.objects.filter(key=truth_key(campaign)).delete()


def _settled_matches(campaign: Campaign) -> list[Match]:
    """A sentence is settled once it was ruled on, or has a majority and everyone has answered."""
    captions = _captions(campaign)
    matches = []
    for pair in answered_pairs(campaign):
        passage = pair.item.passage
        article = ": ".join(name for name in (passage.book, passage.title) if name) or campaign.name
        for verdict in pair.verdicts:
            is_final = pair.complete or verdict.ruling is not None
            if verdict.matches is None or not is_final:
                continue
            match = Match(
                article=article,
                paragraph=passage.pk,
                position=verdict.sentence,
                text=verdict.text,
                image_id=pair.picture.image_id,
                caption=captions.get((pair.picture.image_id, pair.picture.name), ""),
                matched=verdict.matches,
            )
            matches.append(match)
    return matches


def _captions(campaign: Campaign) -> dict[tuple[str | None, str], str]:
    """Of the campaign's pictures, by image and name."""
    shown = ItemPicture.objects.filter(item__campaign=campaign).values("image")
    entries = Entry.objects.filter(image__in=shown).exclude(caption="")
    return {(image_id, name): caption for image_id, name, caption in entries.values_list("image", "name", "caption")}
