import re

from retrieval.text.plain import split_sentences

# Screen readers announce a picture themselves, and these words would make all captions alike.
PREAMBLE = re.compile(
    r"(in )?(this|the) (image|picture|photo(graph)?|figure),? "
    r"((we|i) can see|there (is|are)|shows|depicts|presents|displays|features|is( of)?(?= an? )) ",
    re.IGNORECASE,
)


def first_sentence(text: str) -> str:
    """The first sentence, without an opening such as "In this image we can see"."""
    text = " ".join(text.split())
    opening = PREAMBLE.match(text)
    if opening:
        text = text[opening.end() :]
    sentences = split_sentences(text, "en")
    if not sentences:
        return ""
    start, end = sentences[0]
    sentence = text[start:end].strip()
    return sentence[:1].upper() + sentence[1:]
