"""Publishing a closed rating campaign's mean verdicts, from which the ranker can be refitted."""

from collections import defaultdict
from statistics import fmean

from annotation.campaigns.publishing import truth_key
from annotation.models.campaigns import Campaign
from retrieval.models.refits import RatedPicture, RatingSet, mark_of
from retrieval.refitting.ratings import save_ratings

# By answer, not by score: a campaign may have a scale of its own.
FIT_OF_ANSWER = {
    ("local_relevance", "irrelevant"): 0,
    ("local_relevance", "somewhat relevant"): 0.5,
    ("local_relevance", "relevant"): 1,
    ("usefulness", "no"): 0,
    ("usefulness", "yes"): 1,
}
QUESTIONS = {question for question, _ in FIT_OF_ANSWER}


def publish_ratings(campaign: Campaign) -> None:
    pictures = _rated_pictures(campaign) if campaign.state == Campaign.State.CLOSED else []
    if pictures:
        save_ratings(truth_key(campaign), campaign.name, campaign.researchers.all(), pictures)
    else:
        RatingSet.objects.filter(key=truth_key(campaign)).delete()


def _rated_pictures(campaign: Campaign) -> list[RatedPicture]:
    """Imported ratings have neither text nor pictures, so they give none."""
    places = {}
    for passage in campaign.passages.iterator():
        for subsection in passage.subsections:
            places[passage.pk, subsection["key"]] = (passage.book, mark_of(subsection["title"], subsection["html"]))

    answers = campaign.answers.counted().filter(question__in=QUESTIONS, item_picture__image__isnull=False)
    columns = ("item_picture__item__passage", "item_picture__subsection", "item_picture__image", "question", "value")
    fits = defaultdict(list)
    for passage_id, key, image, question, value in answers.values_list(*columns).iterator():
        if (question, value) in FIT_OF_ANSWER and (passage_id, key) in places:
            book, text = places[passage_id, key]
            fits[book, text, image].append(FIT_OF_ANSWER[question, value])

    pictures = []
    for (book, text, image), values in fits.items():
        pictures.append(RatedPicture(book=book, text=text, image_id=image, fit=fmean(values)))
    return pictures
