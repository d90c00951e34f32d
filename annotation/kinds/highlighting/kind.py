"""Highlighting: people mark the words of a paragraph that describe something in a picture."""

import random
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from annotation.kinds.highlighting import matches, tables
from annotation.kinds.highlighting.forms import HighlightingPracticeForm
from annotation.kinds.highlighting.page import HighlightingPage
from annotation.kinds.pairs import aligner
from annotation.kinds.pairs.kind import PairKind
from annotation.models.campaigns import Campaign
from annotation.tasks.design import Design, Pairing, PairSelection
from annotation.tasks.items import PlannedItems
from enrich_site.errors import InputError
from enrich_site.progress import Progress


class Highlighting(PairKind):
    purpose = "Which words describe the picture? Raters mark them."
    welcome_title = "Find the words that a picture shows"
    welcome_text = "You will see paragraphs beside pictures, and mark the words that describe what is visible."
    prolific_name = "Mark the words that describe a picture"
    prolific_description = "Highlight the words that describe what you can see."
    wording_file = Path(__file__).with_name("wording.toml")

    practice_form = HighlightingPracticeForm
    can_show_guess = True
    guessed_minutes = 1.5
    # With no screening before it, highlighting would mostly find nothing in a section's far paragraphs.
    suggested_pairing = Pairing.SUBSECTION

    page_class = HighlightingPage
    is_adjudicated = True
    analysis = "annotation.kinds.highlighting.analysis.HighlightingAnalysis"
    export_tables = tables.TABLES

    def suggested_design(self, query: Mapping[str, Any]) -> Design:
        if query.get("screening"):
            return Design(screening=query["screening"])
        return super().suggested_design(query)

    def check_practice(self, practice: dict[str, Any]) -> None:
        """Its "marked" lists the phrases of the text that a rater should mark."""
        phrases = practice.get("marked", [])
        if not isinstance(phrases, list):
            raise InputError("The practice item’s marked words must be a list of phrases.")
        for phrase in phrases:
            if not phrase or not isinstance(phrase, str) or phrase not in practice["text"]:
                raise InputError(f"“{phrase}” is not in the practice item’s text.")

    def plan_items(self, campaign: Campaign, design: Design, progress: Progress) -> PlannedItems:
        pairs = self.selected_pairs(campaign, design, progress)
        if design.pair_selection != PairSelection.LIKELIEST:
            # Screeners gain from reading a paragraph once; a highlighter should not meet it ten times running.
            random.Random(campaign.seed).shuffle(pairs)
        if campaign.show_guess:
            aligner.add_guesses(pairs, progress)
        return PlannedItems(pairs)

    def publish(self, campaign: Campaign) -> None:
        matches.publish_matches(campaign)
