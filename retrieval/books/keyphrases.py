"""Key phrases for text without marked terms: likely noun phrases, ranked by TF-IDF."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from retrieval.books.concepts import forms
from retrieval.text.plain import word_set

LONGEST_PHRASE = 3  # words
WORDS_PER_PHRASE = 80  # A text gets one phrase for this many of its words, within the next two limits.
FEWEST_PHRASES = 3
MOST_PHRASES = 8

Phrase = tuple[str, ...]  # in lower case

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|['’]\w*|\S|\n")
_ENDS_PHRASE = re.compile(r"[a-z]{3,}(?:[^e]ed|ly)")  # A verb or an adverb.
_BEFORE_NOUN = word_set(
    "a an the of in on by for from with into its their his her our your each every these those some many called as "
    "between about through"
)
_AFTER_NOUN = word_set("is are was were has have can of")
_STOP = word_set(
    "above across after again against all almost along already also although always am among and another any around "
    "at be became because become becomes been before began being below best better both but came cannot come comes "
    "could did do does doing done down during either else enough especially even ever few first following found "
    "four further get gets give given gives go goes had having he here him himself how however i if include "
    "includes including instead it itself just known last later least less let like likely made make makes making "
    "may me might more most much must my near need needs neither never next no nor not now off often once one ones "
    "only onto or other others out over own per perhaps rather said same say says second see seen several shall she "
    "should show shown shows since so sometimes still such take takes than that them themselves then there "
    "therefore they third this though three throughout thus to together too took toward towards two under until up "
    "upon us use used uses using usually very want we well went what when where whether which while who whom whose "
    "why will within without would yet you amount case cases chapter different end example examples fact figure "
    "important kind kinds lot new number part parts people percent result section something table thing things time "
    "times type types various way ways year years der die das den dem des ein eine einer einen und ist sind von mit "
    "für auf nicht sich auch wird werden oder aus bei les une est sont dans pour par sur qui que avec aux pas los "
    "las del con por para una como más"
).union(_BEFORE_NOUN, _AFTER_NOUN)


class _WordRun(NamedTuple):
    """Content words in a row, between stop words or punctuation."""

    text: str
    ends_in_noun: bool  # as far as the words around it tell


class _WordStatistics:
    """What a whole book says about its words: how rare each is, and how often it is used as a noun."""

    def __init__(self, runs_by_text: list[list[_WordRun]]) -> None:
        uses: Counter[str] = Counter()
        uses_as_noun: Counter[str] = Counter()
        texts_with_word: Counter[str] = Counter()
        for runs in runs_by_text:
            words = " ".join(run.text for run in runs).lower().split()
            uses.update(words)
            texts_with_word.update(set(words))
            uses_as_noun.update(run.text.rpartition(" ")[2].lower() for run in runs if run.ends_in_noun)
        self.rarity = {word: math.log(1 + len(runs_by_text) / count) for word, count in texts_with_word.items()}
        self.nounness = {word: math.sqrt((uses_as_noun[word] + 0.5) / (count + 1)) for word, count in uses.items()}

    def weight(self, phrase: Phrase, count: int) -> float:
        """Of a phrase that occurs `count` times in a text."""
        mean_rarity = sum(self.rarity[word] for word in phrase) / len(phrase)
        length_bonus = 1 + 1.3 * (len(phrase) - 1) if count > 1 else 1
        return count * mean_rarity * self.nounness[phrase[-1]] * length_bonus


def key_phrases(texts: Sequence[str], wanted: Collection[int]) -> dict[int, list[str]]:
    """Phrases for the texts with the wanted indices. All the texts together say what is common and what is a noun."""
    runs_by_text = [list(_word_runs(text)) for text in texts]
    statistics = _WordStatistics(runs_by_text)
    found = {}
    for index in wanted:
        counts, spellings = _candidates(runs_by_text[index])
        ranked = sorted(counts, key=lambda phrase: -statistics.weight(phrase, counts[phrase]))
        by_length = texts[index].count(" ") // WORDS_PER_PHRASE
        limit = min(MOST_PHRASES, max(FEWEST_PHRASES, by_length))
        found[index] = [spellings[phrase] for phrase in _best_distinct(ranked, limit)]
    return found


def _word_runs(text: str) -> Iterator[_WordRun]:
    run: list[str] = []
    before = ""
    for word in [*_WORD.findall(text), "."]:
        lower = word.lower()
        if len(word) > 2 and word[0].isalpha() and lower not in _STOP:
            run.append(word)
            continue
        if run:
            opens_like_noun = before in _BEFORE_NOUN and lower not in ("the", "a")
            yield _WordRun(" ".join(run), opens_like_noun or lower in _AFTER_NOUN)
            run = []
        before = lower


def _candidates(runs: list[_WordRun]) -> tuple[Counter[Phrase], dict[Phrase, str]]:
    """How often each phrase occurs in the runs, and how it is written."""
    counts: Counter[Phrase] = Counter()
    spellings: dict[Phrase, str] = {}
    for text, times in Counter(run.text for run in runs).items():
        words = text.split()
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
                if _ENDS_PHRASE.fullmatch(words[end - 1]):
                    break
                written = " ".join(words[start:end])
                phrase = tuple(written.lower().split())
                counts[phrase] += times
                spellings[phrase] = max(written, spellings.get(phrase, ""))  # Lower case wins.
    return counts, spellings


def _best_distinct(ranked: list[Phrase], limit: int) -> list[Phrase]:
    """The best phrases, without any whose words better ones have mostly said already."""
    chosen: list[Phrase] = []
    said: set[str] = set()
    for phrase in ranked:
        if len(chosen) == limit:
            break
        repeated_words = sum(word in said for word in phrase)
        if repeated_words * 2 <= len(phrase):
            chosen.append(phrase)
            for word in phrase:
                said.update(forms(word))
    return chosen
