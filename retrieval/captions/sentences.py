import re

from retrieval.books.text import split_sentences

# Screen readers announce a picture themselves, and these words would make all captions alike.
PREAMBLE = re.compile(
    r"(in )?(this|the) (image|picture|photo(graph)?|figure),? "
    r"((we|i) can see|there (is|are)|shows|depicts|presents|displays|features|is( of)?(?= an? )) ",
    re.IGNORECASE,
)


def first_sentence(text: str) -> str:
    """The first sentence, without an opening such as "In this image we can see"."""
    text = " ".join(text.split())
    if opening := PREAMBLE.match(text):
        text = text[opening.end() :]
    sentence = "".join(text[start:end] for start, end in split_sentences(text, "en")[:1]).strip()
    return sentence[:1].upper() + sentence[1:]
