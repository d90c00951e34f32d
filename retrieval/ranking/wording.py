from retrieval.models.wording import captions_in_words, collections_in_words

__all__ = ["captions_in_words", "collections_in_words"]
