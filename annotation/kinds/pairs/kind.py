"""What the kinds of task share whose items are pairs of a paragraph and a picture."""

from collections.abc import Mapping
from typing import Any

from django.core.files.storage import default_storage

from annotation.campaigns.wording_forms import PracticeForm
from annotation.kinds import sections
from annotation.kinds.pairs import aligner, items
from annotation.kinds.pairs.forms import PairsForm
from annotation.models.campaigns import Campaign
from annotation.models.items import Item
from annotation.tasks.design import Design, Pairing, PairSelection
from annotation.tasks.items import NewItem, PlannedItems
from annotation.tasks.kind import TaskKind
from annotation.tasks.sampling import stratified_sample
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.progress import Progress
from retrieval.books.queries import current_books

SMALL_FILE_BYTES = 3 * 2**20


class PairKind(TaskKind):
    item_noun = "pair"
    page_noun = "pair"
    draft_form = PairsForm
    practice_form = PracticeForm
    suggested_pairing = Pairing.SECTION

    def suggested_design(self, query: Mapping[str, Any]) -> Design:
        books = list(current_books().values_list("slug", flat=True))
        if len(books) > 1:
            books = [slug for slug in books if slug == query.get("book")]
        return Design(books=books, pairing=self.suggested_pairing)

    def check_design(self, campaign: Campaign, design: Design) -> None:
        if len(design.pair_sources) != 1 or design.runs:
            raise InputError("Choose one source of pairs: books, a screening campaign or a CSV file.")
        if not design.books and (design.sections or design.section_sample):
            raise InputError("Sections can be chosen only for pairs that come from books.")
        if design.pairs_file and self.needs_model(campaign, design):
            raise InputError(aligner.NEEDS_A_BOOK)
        if design.pair_selection == PairSelection.SAMPLE and not design.pair_limit:
            raise InputError("Say how many pairs to sample.")
        if design.pair_selection == PairSelection.ALL and design.pair_limit:
            raise InputError("A number of pairs needs a way to choose them: a sample, or the likeliest.")

    def check_access(self, design: Design, researcher: User) -> None:
        if design.screening and not items.screenings_of(researcher).filter(slug=design.screening).exists():
            raise InputError(f"You have no screening campaign “{design.screening}”.")

    def check_sources(self, campaign: Campaign, design: Design) -> None:
        if design.books:
            items.chosen_sections(design, campaign.seed)

    def is_small(self, design: Design) -> bool:
        if design.books:
            illustrated = items.sections_with_figures(design.books)
            most_sections = design.section_sample or len(design.sections) or illustrated.count()
            return most_sections <= sections.FEW_SECTIONS
        if design.screening:
            return Item.objects.filter(campaign__slug=design.screening).count() <= self.most_items_copied_at_once
        return default_storage.size(design.pairs_file) <= SMALL_FILE_BYTES

    def needs_model(self, campaign: Campaign, design: Design) -> bool:
        return campaign.show_guess or design.pair_selection == PairSelection.LIKELIEST

    def plan_items(self, campaign: Campaign, design: Design, progress: Progress) -> PlannedItems:
        return PlannedItems(self.selected_pairs(campaign, design, progress))

    def selected_pairs(self, campaign: Campaign, design: Design, progress: Progress) -> list[NewItem]:
        """All of the source's pairs, a sample of them in reading order, or the likeliest first."""
        pairs = items.pairs_of_source(design, campaign.seed, progress)
        if design.pair_selection == PairSelection.LIKELIEST:
            return aligner.likeliest_first(pairs, progress)[: design.pair_limit or None]
        if design.pair_selection == PairSelection.SAMPLE:
            return stratified_sample(pairs, design.pair_limit, campaign.seed, lambda pair: "")
        return pairs
