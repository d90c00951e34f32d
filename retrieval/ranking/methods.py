"""The ranking methods by name. Light enough for forms and commands to import."""

PAPER_METHODS = {
    "concepts": "Concepts",
    "clustered-concepts": "Clustered concepts",
    "concatenated-concepts": "Concatenated concepts",
    "phrases": "Phrases",
}
DEFAULT_METHOD, QUICK = "enrich", "enrich-quick"
METHODS = PAPER_METHODS | {DEFAULT_METHOD: "Enrich", QUICK: "Enrich, quick"}
BASELINE_METHOD = "phrases"
DEFAULT_TOP = 10
