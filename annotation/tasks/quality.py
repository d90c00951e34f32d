"""The rules behind attention checks and quality flags. A flag informs; it excludes nobody."""

import re

from annotation.models.participants import Participant

SECONDS_PER_ANSWER = 0.5
WORDS_PER_SECOND = 25  # 1,500 a minute: faster than anyone skims
LONGEST_GAP = 20  # pages from one attention check to the next
LATEST_FIRST_CHECK = 3  # A rater may find fewer pages than planned, because others were quicker.


def attention_check(page: int, pages: int, checks: int) -> int | None:
    """The index of the check, if any, that goes on a person's `page` (from 1) of at most `pages`."""
    if not checks:
        return None
    gap = min(max(pages // checks, 1), LONGEST_GAP)
    turn, offset = divmod(page - 1, gap)
    offset_of_checks = min(gap // 2, LATEST_FIRST_CHECK - 1)
    return turn % checks if offset == offset_of_checks else None


def count_words(html: str) -> int:
    return len(re.sub(r"<[^<>]*>", "", html).split())


def too_fast(seconds: float, answers: int, words_to_read: int) -> bool:
    return seconds < answers * SECONDS_PER_ANSWER + words_to_read / WORDS_PER_SECOND


def extend_streak(participant: Participant, patterns: list[str]) -> None:
    """Carry on counting the pictures in a row that got the same pattern of answers. The caller saves."""
    for pattern in patterns:
        if pattern == participant.last_pattern:
            participant.pattern_streak += 1
        else:
            participant.last_pattern = pattern
            participant.pattern_streak = 1


def flags_of(participant: Participant, identical_run: int) -> list[str]:
    """The flags that the person's totals raise. `identical_run` is the shortest streak that is suspect."""
    half_of_pages = participant.pages_done / 2
    flags = []
    if participant.fast_pages > 0 and participant.fast_pages >= half_of_pages:
        flags.append(Participant.Flag.SPEEDING.value)
    if participant.pattern_streak >= max(identical_run, half_of_pages):
        flags.append(Participant.Flag.IDENTICAL_ANSWERS.value)
    if participant.whole_paragraphs > 0:
        flags.append(Participant.Flag.WHOLE_PARAGRAPH.value)
    if participant.failed_checks > 0:
        flags.append(Participant.Flag.FAILED_ATTENTION.value)
    return flags
