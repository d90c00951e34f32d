"""Which language a text is in, and that language's stop words and dictionary forms.

A language is a tag such as "de" or "pt-BR". "" means that it is not known.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeVar

import simplemma
import stopwordsiso
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from retrieval.text.plain import word_set

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

Thing = TypeVar("Thing")

SAMPLED_TEXTS = 200
SAMPLED_CHARACTERS = 20_000
LEAST_CONFIDENCE = 0.5
CONFIDENCE_TO_OVERRULE = 0.95

_EASILY_CONFUSED = [{"no", "nb", "nn"}, {"bs", "hr", "sr"}, {"id", "ms"}]
_STOP_WORD_LISTS = {"nb": "no", "nn": "no", "bs": "hr"}
_DICTIONARIES = {"no": "nb", "hr": "hbs", "bs": "hbs", "sr": "hbs"}
# The library's English list was made for web search. These words of it are subjects in textbooks.
_ENGLISH_SUBJECTS = word_set(
    "act area areas bill computer effect face faces fire free front goods group groups high home index information "
    "inner interest invention keys length line low man member members men mill mine net novel number numbers order "
    "point points research ring room rooms round shell shells side sides state states system test value web width "
    "work world zero"
)


def base_language(language: str) -> str:
    """The language without its region or script: "pt" for "pt-BR"."""
    return language.lower().replace("_", "-").partition("-")[0]


def capitalises_nouns(language: str) -> bool:
    return base_language(language) in ("de", "lb")


def language_of(text: str, least_confidence: float = LEAST_CONFIDENCE) -> str:
    """The two-letter code of a plain text's language, or "" if the text is too short or too mixed to tell."""
    language, confidence = _identifier().classify(text[:SAMPLED_CHARACTERS])
    if confidence < least_confidence:
        return ""
    return str(language)


def main_language(texts: Sequence[str], least_confidence: float = LEAST_CONFIDENCE) -> str:
    """The language of most of many texts, such as captions or paragraphs, from an even sample. "" if unclear."""
    written = evenly_sampled([text for text in texts if text.strip()])
    if not written:
        return ""
    length = SAMPLED_CHARACTERS // len(written)
    return language_of("\n".join(text[:length] for text in written), least_confidence)


def evenly_sampled(things: Sequence[Thing]) -> Sequence[Thing]:
    """At most `SAMPLED_TEXTS` of them, from the first to the last."""
    step = max(1, math.ceil(len(things) / SAMPLED_TEXTS))
    return things[::step]


def true_language(stated: str, texts: Sequence[str]) -> str:
    """The language of a book that states this one, or "", and has these paragraphs.

    The stated one stands unless the text is plainly in another: a template's "en-US" often stays in a file.
    """
    if not stated:
        return main_language(texts) or "en"
    code = base_language(stated)
    detected = main_language(texts, CONFIDENCE_TO_OVERRULE)
    if not detected or detected == code:
        return stated
    if any({code, detected} <= relatives for relatives in _EASILY_CONFUSED):
        return stated
    if code not in _identifier().labels and code not in ("nb", "und"):
        return stated  # It would always be taken for some other language.
    return detected


@cache
def stop_words(language: str) -> frozenset[str]:
    """The words of a language that name no subject, in lower case. Empty for a language without a list."""
    code = base_language(language)
    words = frozenset(stopwordsiso.stopwords(_STOP_WORD_LISTS.get(code, code)))
    if code == "en":
        return words - _ENGLISH_SUBJECTS
    return words


@lru_cache(maxsize=100_000)
def lemma(word: str, language: str) -> str:
    """A word's dictionary form, in lower case: "welle" for "Wellen". An unknown word is only put in lower case."""
    code = base_language(language)
    dictionary = _DICTIONARIES.get(code, code)
    word = word.lower()
    if not word or dictionary not in SUPPORTED_LANGUAGES:
        return word
    if capitalises_nouns(language):
        word = word.capitalize()  # Else "wellen" would be taken for the verb.
    return simplemma.lemmatize(word, lang=dictionary, low_memory=True).lower()


@cache
def _identifier() -> "LanguageIdentifier":
    """Imported here, as it imports NumPy."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # The longer codes are mostly dialects and creoles, which short texts in their parent language are mistaken for.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier
