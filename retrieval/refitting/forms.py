from typing import Any

from django import forms

from enrich_site.models import User
from retrieval.models.alignment import GroundTruth
from retrieval.models.refits import LONGEST_NAME, RatingSet
from retrieval.ranking.forms import BankForm


class RefitForm(BankForm):
    source = forms.ChoiceField(label="Learn from", widget=forms.RadioSelect)
    name = forms.SlugField(
        max_length=LONGEST_NAME,
        help_text="Letters, digits and hyphens. If it gains, everyone on this site sees its name and gain.",
    )

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data)
        self.sources: dict[str, RatingSet | GroundTruth] = {}
        choices = []
        for ratings in user.rating_sets.order_by("-updated"):
            self.sources[f"ratings-{ratings.pk}"] = ratings
            choices.append((f"ratings-{ratings.pk}", f"{ratings}: ratings, for the ranker"))
        for truth in user.ground_truths.order_by("-updated"):
            self.sources[f"truth-{truth.pk}"] = truth
            choices.append((f"truth-{truth.pk}", f"{truth}: matches, for the aligner"))
        self.offer("source", choices)
        if choices:
            self.initial["source"], _ = choices[0]

    def clean_source(self) -> RatingSet | GroundTruth:
        return self.sources[self.cleaned_data["source"]]
