"""The regression's terms, and the paper's values for them. Light enough for pages to import."""

from typing import Any

# In the order of the columns that `features.measure` returns.
FEATURES = (
    "concepts",
    "concept_mentions",
    "words",
    "paragraphs",
    "%sec_concepts",
    "%sec_cmentions",
    "%sec_words",
    "%sec_paragraphs",
    "position",
)

# Table 3 of Singh, Zouhar and Sachan (2023), fitted on 35 books. Business is the subject that the others differ from.
PAPER_COEFFICIENTS = {
    "intercept": -0.279,
    "concepts": -0.003,
    "concept_mentions": 0.005,
    "words": 0.001,
    "paragraphs": 0.011,
    "%sec_concepts": -0.001,
    "%sec_cmentions": 0.002,
    "%sec_words": 0.002,
    "%sec_paragraphs": 0.002,
    "position": -0.001,
    "subject_business": 0.0,
    "subject_math": 0.26,
    "subject_science": 0.52,
    "subject_social": 0.152,
}
PAPER_CORRELATION = 0.59

ILLUSTRATED = 0.1  # figures per subsection; with fewer, a book's own counts say nothing about what it needs


def coefficients_of(table: list[dict[str, Any]]) -> dict[str, float]:
    """The coefficient of each term in a table from `regression.fit`."""
    return {row["term"]: row["coefficient"] for row in table}
