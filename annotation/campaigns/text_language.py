"""Which language a campaign's text is in."""

from collections import Counter
from collections.abc import Sequence

from annotation.tasks.items import NewPassage
from retrieval.books.queries import current_books
from retrieval.text.languages import CONFIDENCE_TO_OVERRULE, base_language, evenly_sampled, main_language

ONLY_ENGLISH = frozenset(["the", "and", "with", "that", "this", "which", "from"])
SHARE_IN_ENGLISH = 0.05  # of a text's words; "the" alone has about as much in ordinary prose


def text_language(passages: Sequence[NewPassage]) -> str:
    """A code such as "de": that of most passages' books, or else what their words show. Empty if that is unclear."""
    slugs = {passage.book for passage in passages}
    language_of_book = dict(current_books().filter(slug__in=slugs).values_list("slug", "language"))
    counts: Counter[str] = Counter()
    for passage in passages:
        if passage.book in language_of_book:
            counts[base_language(language_of_book[passage.book])] += 1
    if counts:
        return max(counts, key=counts.__getitem__)
    texts = [passage.text for passage in evenly_sampled(passages)]
    return "en" if _is_plainly_english(texts) else main_language(texts, CONFIDENCE_TO_OVERRULE)


def _is_plainly_english(texts: Sequence[str]) -> bool:
    """It spares a waiting researcher the second that the language identifier takes to load."""
    words = " ".join(texts).lower().split()
    english = [word for word in words if word in ONLY_ENGLISH]
    return len(english) > SHARE_IN_ENGLISH * len(words)
