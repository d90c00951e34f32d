"""Telling the headings and labels that name a subject from those that any lesson might have."""

from collections import Counter
from collections.abc import Sequence

from retrieval.books.concepts import Mentions, content_words, plain_form, without_article
from retrieval.text.cues import cues_for

LEAST_MENTIONS = 3  # A text that says "solution" this often is about solutions.
LEAST_REPEATS = 5  # A heading or label that a book uses this often may be part of its layout.
SHORTEST_NOUN = 4  # letters, among the stop words of a language without cues


class Headings:
    """Judges the headings and labels of one book, such as "Volcanoes", "Introduction", "Homework" or "Note:"."""

    def __init__(self, headings: Sequence[str], language: str) -> None:
        """`headings` are all of the book's headings and labels, with their repeats."""
        self._language = language
        cues = cues_for(language)
        self._articles = cues.articles
        self._task_words = {plain_form(word, language) for word in cues.tasks}
        self._listed_words = self._task_words | {plain_form(word, language) for word in cues.frames}
        self._uses = Counter(self._words(heading) for heading in headings)

    def names_subject(self, heading: str, text: str) -> bool:
        """Whether a heading or a label names what `text`, which stands under it, is about."""
        words = self._words(heading)
        if not words:
            return self._is_used_as_noun(heading, text)
        if self._listed_words.issuperset(words):
            return self._is_discussed(words, text)
        if self._uses[words] >= LEAST_REPEATS or not self._listed_words:
            return not set(words).isdisjoint(self._words(text))
        return True

    def opens_task(self, heading: str, text: str) -> bool:
        """Whether the text under this heading is goals, a quiz, homework or the like."""
        return not self._task_words.isdisjoint(self._words(heading)) and not self.names_subject(heading, text)

    def could_be_term(self, phrase: str, text: str) -> bool:
        """Whether words inside a sentence of `text` name something, unlike a stressed "never" or "important"."""
        words = self._words(phrase)
        if not words:
            is_name = " " in phrase and phrase.istitle()
            return is_name or self._is_used_as_noun(phrase, text)
        if len(words) == 1 and words[0] in self._listed_words:
            return self._is_discussed(words, text)
        return True

    def _is_used_as_noun(self, phrase: str, text: str) -> bool:
        """Lists of stop words have nouns too, such as "mean", "trabajo" and "вода"."""
        noun = without_article(phrase, self._language)
        if plain_form(noun, self._language) in self._listed_words or not noun[:1].isalpha():
            return False
        if not self._articles:
            return len(noun) >= SHORTEST_NOUN and bool(Mentions([noun], self._language).within(text))
        with_articles = [f"{article} {noun}" for article in self._articles]
        return bool(Mentions(with_articles, self._language).within(text))

    def _is_discussed(self, words: tuple[str, ...], text: str) -> bool:
        counts = Counter(self._words(text))
        return all(counts[word] >= LEAST_MENTIONS for word in words)

    def _words(self, text: str) -> tuple[str, ...]:
        return content_words(text, self._language)
