"""Key phrases for text without marked terms: likely noun phrases, ranked by TF-IDF."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from retrieval.books.concepts import forms
from retrieval.text.plain import word_set

LONGEST = 3
WORDS_PER_PHRASE, FEWEST, MOST = 80, 3, 8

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


def key_phrases(texts: Sequence[str], wanted: Collection[int]) -> dict[int, list[str]]:
    """Phrases for the wanted texts. All the texts together say what is common and what is a noun."""
    runs = [list(_runs(text)) for text in texts]
    seen: Counter[str] = Counter()
    as_noun: Counter[str] = Counter()
    spread: Counter[str] = Counter()
    for text_runs in runs:
        words = " ".join(run for run, _ in text_runs).lower().split()
        seen.update(words)
        spread.update(set(words))
        as_noun.update(run.rpartition(" ")[2].lower() for run, framed in text_runs if framed)

    rarities = {word: math.log(1 + len(texts) / count) for word, count in spread.items()}
    nounness = {word: math.sqrt((as_noun[word] + 0.5) / (count + 1)) for word, count in seen.items()}

    def weight(phrase: tuple[str, ...], count: int) -> float:
        rarity = sum(map(rarities.__getitem__, phrase)) / len(phrase)
        longer = 1 + 1.3 * (len(phrase) - 1) if count > 1 else 1
        return count * rarity * nounness[phrase[-1]] * longer

    found = {}
    for index in wanted:
        counts, spelling = _candidates(runs[index])
        ranked = sorted(counts, key=lambda phrase: -weight(phrase, counts[phrase]))
        most = min(MOST, max(FEWEST, texts[index].count(" ") // WORDS_PER_PHRASE))
        found[index] = [spelling[phrase] for phrase in _unlike(ranked, most)]
    return found


def _runs(text: str) -> Iterator[tuple[str, bool]]:
    """Runs of content words, and whether the words around one suggest that it ends in a noun."""
    run: list[str] = []
    before = ""
    for word in [*_WORD.findall(text), "."]:
        lower = word.lower()
        if len(word) > 2 and word[0].isalpha() and lower not in _STOP:
            run.append(word)
            continue
        if run:
            yield " ".join(run), (before in _BEFORE_NOUN and lower not in ("the", "a")) or lower in _AFTER_NOUN
            run = []
        before = lower


def _candidates(
    runs: list[tuple[str, bool]],
) -> tuple[Counter[tuple[str, ...]], dict[tuple[str, ...], str]]:
    counts: Counter[tuple[str, ...]] = Counter()
    spelling: dict[tuple[str, ...], str] = {}
    for words, times in Counter(run for run, _ in runs).items():
        run = words.split()
        for start in range(len(run)):
            for end in range(start + 1, min(start + LONGEST, len(run)) + 1):
                if _ENDS_PHRASE.fullmatch(run[end - 1]):
                    break
                written = " ".join(run[start:end])
                phrase = tuple(written.lower().split())
                counts[phrase] += times
                spelling[phrase] = max(written, spelling.get(phrase, ""))  # Lower case wins.
    return counts, spelling


def _unlike(ranked: list[tuple[str, ...]], most: int) -> Iterator[tuple[str, ...]]:
    """The best phrases, without any whose words a better one has said already."""
    said: set[str] = set()
    for phrase in ranked:
        if most and sum(word in said for word in phrase) * 2 <= len(phrase):
            said.update(form for word in phrase for form in forms(word))
            most -= 1
            yield phrase
