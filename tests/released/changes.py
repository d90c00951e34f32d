"""What upgrades change on purpose in the data of ac424db. Anything else that differs fails the tests."""

# {old table: its name today}
RENAMED_TABLES = {
    "annotation_exhibit": "annotation_itempicture",
    "assignment_worksheet": "assignment_curatedsection",
    "retrieval_flow": "retrieval_fulltext",
}

# {old table: {old column: its name today}}
RENAMED_COLUMNS = {"annotation_answer": {"exhibit_id": "item_picture_id"}}

# {pattern of "table column": why}
CHANGED_ROWS = {
    "annotation_campaign questionnaire text": "PostgreSQL cannot hold the characters in the campaign “Odd”.",
    "assignment_run label": "A run by a fine-tuned encoder names it.",
    "assignment_run system": "Systems have a table of their own. The runs' export shows the method.",
    "annotation_prolificstudy api_token": "Backups leave it out.",
    "authtoken_token": "Tokens are hashed.",
    "enrich_site_job function": "Jobs go by registered names, not by dotted paths.",
    "django_content_type model": "It follows a renamed model.",
    "django_session.*": "Backups leave sessions out.",
}

# {pattern of "address key key ...": why}
CHANGED_EXPORTS = {
    ".*/placements.csv (file|dpi)": "Each picture has a printed size of its own, which its file's name may tell.",
    "/api/campaigns/rating/results/files/comparison.csv section_(ci_low|ci_high|t|df|p|p_holm)": (
        "Fewer than five sections get no test."
    ),
    "/api/runs/ results label": "A run by a fine-tuned encoder names it.",
    ".*/comparison.csv section_(ci_low|ci_high|t|df|p|p_holm)": "Four sections are too few for the test by section.",
}
