"""The words that raters' scripts show. A page carries them as JSON, and `static/js/rater/words.js` reads them."""

from django.utils.translation import gettext


def script_words() -> dict[str, str]:
    """By the name that scripts use, in the active language."""
    return {
        "saving": gettext("Saving…"),
        "saved": gettext("Saved"),
        "sending": gettext("Sending…"),
        "waiting": gettext(
            "Not saved yet: no connection. Your answers are kept here and will be sent as soon as it is back."
        ),
        "refused": gettext("Not saved"),
        "deadLink": gettext("This link no longer works."),
        "next": gettext("Next"),
        "continue": gettext("Continue"),
        "readToEnd": gettext("The questions follow at the end of the text."),
        "questionOf": gettext("Question %(number)s of %(total)s"),
        "pleaseAnswer": gettext("Please answer this one."),
        "chooseAnswer": gettext("Choose an answer."),
        "markOrNothing": gettext("Mark some words, or choose “%(button)s”."),
        "stillMarked": gettext("Some words are marked. Remove them first, or continue."),
        "remove": gettext("Remove %(words)s"),
    }
