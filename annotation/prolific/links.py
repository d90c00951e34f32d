"""Addresses that carry a person between Prolific and a campaign."""

from urllib.parse import urlencode

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
ID = "[0-9A-Za-z]{1,64}"


def study_url(link: str) -> str:
    """The campaign's link with the placeholders that Prolific fills in for each person."""
    placeholders = [name + "={{%" + name + "%}}" for name in PARAMETERS]
    return link + "?" + "&".join(placeholders)


def completion_url(code: str) -> str:
    return "https://app.prolific.com/submissions/complete?" + urlencode({"cc": code})
