"""The sentence of a picture's description that can be printed under it.

A caption is always a whole sentence of the source, less an opening such as "A photograph shows". When no sentence
will do, there is no caption: a cut sentence, or one about half of the picture, would misinform.
"""

import re

import regex

from retrieval.text.languages import stop_words
from retrieval.text.plain import split_sentences

MOST_WORDS = 25
MOST_CHARACTERS = 200

# Two signs count as a word in the scripts that have no spaces.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"[{_UNSPACED}]{{1,2}}|[\p{{Thai}}\p{{Lao}}\p{{Khmer}}]{{1,5}}|[^\s{_UNSPACED}]+")

# Only words that say nothing about the picture: "A cartoon shows" or "A map shows" stays.
_OPENING = re.compile(
    r"(?:(?:An?|The|This) (?:figure|image|picture|photo|photograph|illustration|graphic)"
    r"|Figure|Image|Picture|Photo|Photograph) (?:shows|depicts) "
    r"(?!(?:that|how|why|what|where|when|which|whether|if|in|on|at|from|as|with|only|both|it|them|us)\b)"
    r"|(?:(?:Esta|La|Una) (?:figura|imagen|foto|fotografía|ilustración) (?:muestra|es)|Se muestran?) "
    r"(?=(?:una?|unos|unas|el|la|los|las|dos|tres|cuatro|cinco|seis|vari[oa]s) )"
)
# A second verb would lose its subject with the opening.
_SECOND_VERB = re.compile(
    r"\b(?:shows?|depicts|muestran?)\b"
    r"|\b(?:and|but|then) (?:also |then )?(?:is|has|\w+(?:ates|izes|ifies)|explains|compares|describes|includes|gives|"
    r"lists|labels|contains|provides|highlights|reads|says|asks|displays|presents|represents|uses|how|that)\b"
    r"|\b(?:y|e|pero) (?:se|es|está|tiene|indica|explica|compara|incluye|ilustra|señala|representa|cómo|que)\b"
)
_IS_SHOWN = re.compile(r"(?P<subject>(?:An?|Two|Three|Four|Several) [^,;:]+) (?:is|are) (?:shown|pictured)\.")
_ANOTHER_CLAUSE = re.compile(r"\b(?:is|are|was|were|has|have|and)\b")

_PART_NAMES = (
    "figure|image|photo|photograph|picture|part|panel|diagram|graph|view|illustration|drawing|map|"
    "figura|imagen|foto|fotografía|parte|gráfico|gráfica|diagrama"
)
_FIRST_PART = re.compile(
    rf"(?i:\(a\)|^a[).:] |^(?:left|top|above|izquierda|arriba|links|oben)[:,]|\((?:left|top)\)"
    rf"|\b(?:first|left|top|upper|primera?) (?:{_PART_NAMES})\b|\b(?:{_PART_NAMES}) (?:on|at|de) (?:the|la) "
    r"(?:left|top|izquierda)|^(?:on|at|to|a) (?:the|la) (?:left|top|izquierda)"
    rf"|^(?:(?:in|en) )?(?:(?:the|la|el) )?(?:{_PART_NAMES}) (?:a|1|one)\b)"
)
_SECOND_PART = re.compile(
    rf"(?i)\(b\)|\b(?:{_PART_NAMES}|and|y) b\b|\b(?:right|bottom|derecha|abajo|rechts|unten)[:,)]"
    rf"|\b(?:second|segunda?|right|bottom) (?:{_PART_NAMES})\b"
)
_FIRST_OF_A_KIND = re.compile(r"(?P<kind>\w+) [1A]\b")
# A description that goes from shape to shape opens with one of them.
_ONE_SHAPE = re.compile(
    r"(?i)^(?:\w+ ){1,2}(?:circle|square|rectangle|triangle|box|arrow|point|dot|"
    r"círculo|cuadrado|rectángulo|triángulo|flecha|punto|zona|franja|superficie|porción)(?:e?s)?\b"
    r"|(?:in the (?:center|centre|middle)|en el centro)\.$|\b(?:marcad|etiquetad|identificad)[oa]s? como\b"
)
# A later sentence brings in another picture, so the first was not about the whole.
_ANOTHER_PICTURE = re.compile(
    rf"(?i)\b(?:another|a second|the second|otra|(?:la|una) segunda) (?:{_PART_NAMES})\b|\(b\)"
    rf"|\b(?:{_PART_NAMES}) b\b"
)
_ABOUT_ALL_PARTS = re.compile(r"(?i)\b(?:two|three|four|five|six|several|dos|tres|cuatro|cinco|seis|vari[oa]s)\b")
# Written to be heard in place of the picture, and odd under it.
_SPOKEN = re.compile(
    r"(?i)\b(?:sub|subscript|superscript|subíndice|superíndice|[xy][- ]axis|(?:horizontal|vertical) axis|"
    r"eje (?:horizontal|vertical)|is (?:titled|labell?ed)|está (?:marcad|etiquetad|identificad)[oa]|"
    r"follows|following|siguientes?|click|see (?:text|below|above))\b"
)
_SAYS_NOTHING = re.compile(
    r"(?i)(?>(?:an?|the|this|there|here|is|are|has|shows?|shown|of|and|with|contains|includes|consists|side|by|"
    r"two|three|four|five|six|several|series|set|separate|different|labell?ed|[b-f]|"
    r"una?|la|el|las|los|se|hay|es|son|tiene|muestran?|de|y|con|dos|tres|cuatro|cinco|seis|vari[oa]s|"
    rf"(?:{_PART_NAMES}|chart|table|flowchart|box|circle|column|row|line|bar|imágene|esquema|dibujo)(?:e?s)?)\b\W*)+"
)
_ABBREVIATED = regex.compile(
    r"(?:\b\p{L}|\b(?:ca|cf|vs|sp|spp|var|subsp|approx|St|Mt|Ft|Dr|Mrs?|Ms|Gen|Col|Lt|Rev|Jr|Sr|Sra|No|Fig))\.$"
)
_LIST_BEGINS = re.compile(r"(?:^|[:;,.)] ?)(?<!\d[.,:])\(?1\.$|\b1\. .*\b2\.")
_PAIRS = {"(": ")", "[": "]", "“": "”", "«": "»", "「": "」", "（": "）"}


def short_sentence(text: str, language: str) -> str:
    """The text's first sentence, if that can stand under the picture alone."""
    opening = text[: 2 * MOST_CHARACTERS]  # A sentence that is cut here is too long anyway.
    sentence = _first_sentence(opening, language)
    rest = text[len(sentence) :]
    if rest and _is_about_one_part(sentence, rest):
        return ""
    sentence = _without_frame(sentence)
    if rest and _ONE_SHAPE.search(sentence):
        return ""
    if word_count(sentence) > MOST_WORDS or len(sentence) > MOST_CHARACTERS:
        return ""
    if _is_unfinished(sentence) or _SAYS_NOTHING.fullmatch(sentence) or _SPOKEN.search(sentence):
        return ""
    return sentence


def _first_sentence(text: str, language: str) -> str:
    """It runs on past a doubtful full stop, because half a sentence is worse than two."""
    for _start, end in split_sentences(text, language):
        sentence = text[:end]
        following = text[end:].lstrip()
        if _is_unfinished(sentence) or following[:1].islower():
            continue
        next_word = following.partition(" ")[0].lower()
        if _ABBREVIATED.search(sentence) and next_word not in stop_words(language):
            continue
        return sentence
    return text


def _is_unfinished(sentence: str) -> bool:
    if sentence.endswith((":", ",", ";", "…", "...")) or _LIST_BEGINS.search(sentence):
        return True
    if sentence.count('"') % 2:
        return True
    german_openings = sentence.count("„")  # Their closing mark is the English opening one.
    unclosed = sentence.replace("“", "", german_openings)
    return any(unclosed.count(opening) > unclosed.count(closing) for opening, closing in _PAIRS.items())


def _is_about_one_part(sentence: str, rest: str) -> bool:
    numbered = _FIRST_OF_A_KIND.match(sentence)
    if numbered and re.search(rf"\b{numbered['kind']} [2B]\b", rest):
        return True
    if _FIRST_PART.search(sentence):
        return not _SECOND_PART.search(sentence)
    names_a_first_part = _FIRST_PART.search(rest.lstrip()) or _ABOUT_ALL_PARTS.search(sentence)
    return bool(_ANOTHER_PICTURE.search(rest)) and not names_a_first_part


def _without_frame(sentence: str) -> str:
    """ "A dog." for "A photograph shows a dog." and for "A dog is shown." """
    opening = _OPENING.match(sentence)
    if opening:
        subject = sentence[opening.end() :]
        return sentence if _SECOND_VERB.search(subject) else _capitalised(subject)
    shown = _IS_SHOWN.fullmatch(sentence)
    if shown and not _ANOTHER_CLAUSE.search(shown["subject"]):
        return f"{shown['subject']}."
    return sentence


def _capitalised(text: str) -> str:
    """A symbol keeps its case: "mRNA", "pH", "α"."""
    first_word = text.partition(" ")[0]
    is_plain_word = first_word.islower() and first_word.isascii() and (len(first_word) > 1 or first_word == "a")
    return text[0].upper() + text[1:] if is_plain_word else text


def word_count(text: str) -> int:
    return len(_WORD.findall(text))
