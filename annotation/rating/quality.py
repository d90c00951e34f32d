"""The rules behind attention checks and quality flags. A flag informs; it excludes nobody."""

import re

SECONDS_PER_ANSWER = 0.5
WORDS_PER_SECOND = 25  # 1,500 a minute: faster than anyone skims
LONGEST_GAP = 20  # pages from one attention check to the next
LATEST_FIRST_CHECK = 3  # A rater may find fewer pages than planned, because others were quicker.
# Pictures in a row with the same answers. Long runs of "no" are normal in screening.
IDENTICAL_RUN = {"rating": 8, "highlighting": 8, "screening": 50}


def attention_check(page: int, pages: int, checks: int) -> int | None:
    """Which check, if any, goes on a person's `page` (from 1) of at most `pages`."""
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


def extend_streak(last: str, streak: int, patterns: list[str]) -> tuple[str, int]:
    """Carry on counting pictures in a row that got the same pattern of answers."""
    for pattern in patterns:
        last, streak = pattern, streak + 1 if pattern == last else 1
    return last, streak


def flags(kind: str, pages: int, fast: int, streak: int, whole: int, failed: int) -> list[str]:
    raised = {
        "speeding": fast > 0 and 2 * fast >= pages,
        "identical_answers": streak >= IDENTICAL_RUN[kind] and 2 * streak >= pages,
        "whole_paragraph": whole > 0,
        "failed_attention": failed > 0,
    }
    return [flag for flag, is_raised in raised.items() if is_raised]
