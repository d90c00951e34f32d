"""Whether a picture is of someone or something that the text names, or of another."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from retrieval.models.books import Subsection
from retrieval.ranking.names_in_text import MentionedNames, Name, find_names, script_of
from retrieval.ranking.queries import paragraph_texts
from retrieval.text.plain import word_set

FEATURES = (
    "shared",  # the share of the caption's names that the subsection mentions
    "subject shared",  # The subsection mentions the name that the caption opens with.
    "absent",  # the share of the caption's names that the whole section does not mention
    "subject absent",  # The caption opens with a name, and the section mentions none of its names.
    "another person",  # the same, times the chance that the picture is a portrait
    "nameless portrait",  # the chance that it is a portrait, where nothing says of whom
)
LEAST_PORTRAIT = 0.25  # Pictures of things and places lie far below this.
WORDS_BEFORE_SUBJECT = 9

_WORD = regex.compile(r"\p{L}+")
_PORTRAIT = regex.compile(r"(?i)\b(?:portr[aäeé]i?t+s?|retratos?|ritratto|bildnis|headshot|портрет)\b")
_LIFE_DATES = regex.compile(r"\W{1,3}\d{3,4} ?[–-] ?\d{3,4}\)")
_END_OF_SENTENCE = regex.compile(r"\p{Ll}{3}[.!?] ")
# After these a name says where or what kind, and not who: "a woman in Kenya", "a Maasai woman".
_NOT_BEFORE_SUBJECT = word_set(
    "a an the in at on from near ein eine einer eines im am aus bei un una une el la le en à dans desde"
)


class CaptionNames(NamedTuple):
    names: list[Name]
    subject: Name | None  # the name that it opens with
    portrait: float  # the chance that the picture is one, by its pixels or its caption
    script: str


def name_features(
    subsections: Sequence[Subsection],
    candidates: np.ndarray,
    captions: Sequence[str],
    caption_language: str,
    portraits: np.ndarray,
) -> np.ndarray:
    """[subsection, candidate, feature], each from 0 to 1, in the order of `FEATURES`.

    `subsections` are those of whole sections. `candidates` [subsection, candidate] are places in `captions` and in
    `portraits`, which is from `portrait_chances`. The text read in a picture may stand for its caption.
    """
    own_texts = [[subsection.title, *paragraph_texts(subsection)] for subsection in subsections]
    section_texts = defaultdict(list)
    for subsection, texts in zip(subsections, own_texts, strict=True):
        section_texts[subsection.section_id].extend([*texts, subsection.section.title])
    in_sections = {section: MentionedNames(texts) for section, texts in section_texts.items()}
    read = {}
    for picture in np.unique(candidates):
        read[picture] = read_caption(captions[picture], caption_language, portraits[picture])

    features = np.zeros((*candidates.shape, len(FEATURES)), np.float32)
    for row, subsection in enumerate(subsections):
        in_subsection = MentionedNames(own_texts[row])
        in_section = in_sections[subsection.section_id]
        for column, picture in enumerate(candidates[row]):
            features[row, column] = compare_names(read[picture], in_subsection, in_section)
    return features


def shows_another_person(features: np.ndarray) -> np.ndarray:
    """The certain case, from `name_features`: true for a portrait of someone whom the section never names."""
    return features[..., FEATURES.index("another person")] >= LEAST_PORTRAIT


def read_caption(caption: str, language: str, portrait: float) -> CaptionNames:
    """`portrait` is the chance that the picture is one, by its pixels."""
    names = find_names(caption, language, of_portrait=portrait >= LEAST_PORTRAIT)
    subject = next(filter(_is_subject, names), None)
    if subject and _is_said_to_be_portrayed(subject):
        portrait = 1
    return CaptionNames(names, subject, portrait, script_of(caption))


def compare_names(caption: CaptionNames, in_subsection: MentionedNames, in_section: MentionedNames) -> list[float]:
    """The `FEATURES` of one picture for one subsection."""
    if not caption.names or caption.script != in_section.script:
        return [0, 0, 0, 0, 0, caption.portrait]  # A name in another script cannot be compared.
    shared = sum(map(in_subsection.include, caption.names)) / len(caption.names)
    absent = 1 - sum(map(in_section.include, caption.names)) / len(caption.names)
    if caption.subject is None:
        return [shared, 0, absent, 0, 0, caption.portrait * (1 - shared)]
    subject_shared = in_subsection.include(caption.subject)
    subject_absent = absent == 1
    return [shared, subject_shared, absent, subject_absent, subject_absent * caption.portrait, 0]


def _is_said_to_be_portrayed(name: Name) -> bool:
    if not name.before:
        return bool(_LIFE_DATES.match(name.after))  # Further on, they would be a maker's.
    return bool(_PORTRAIT.search(name.before))


def _is_subject(name: Name) -> bool:
    words = _WORD.findall(name.before.lower())
    if len(words) > WORDS_BEFORE_SUBJECT or _END_OF_SENTENCE.search(name.before):
        return False
    follows_word = name.before.rstrip()[-1:].isalpha()  # unlike the "a" of "Photograph (a)"
    return not (follows_word and words[-1] in _NOT_BEFORE_SUBJECT)
