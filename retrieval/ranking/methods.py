"""The ranking methods by name. Light enough for forms and commands to import."""

PAPER_METHODS = {
    "concepts": "Concepts",
    "clustered-concepts": "Clustered concepts",
    "concatenated-concepts": "Concatenated concepts",
    "phrases": "Phrases",
}
METHODS = PAPER_METHODS
DEFAULT_METHOD = "phrases"
DEFAULT_TOP = 10
