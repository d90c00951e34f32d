import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from retrieval.alignment import joint, logit
from retrieval.alignment.articles import Article, ArticlePicture, Sentence
from retrieval.alignment.fitting import matched_choices, refit
from tests.factories.align import similarities_of


def test_a_choice_between_two_is_a_logistic_regression_on_their_difference():
    generator = np.random.default_rng(0)
    values = generator.normal(size=(200, 2, 2))  # [choice, candidate, cue]
    differences = values[:, 0] - values[:, 1]
    first_wins = differences @ [1.5, -0.5] + generator.logistic(size=200) > 0
    choices = []
    for table, wins in zip(values, first_wins, strict=True):
        choices.append(logit.Choice({"a": table[:, 0], "b": table[:, 1]}, np.array([wins, not wins])))
    expected = LogisticRegression(C=1 / 5, fit_intercept=False).fit(differences, first_wins).coef_[0]
    assert list(logit.fit(choices, {"a": 0, "b": 0}, pull=5).values()) == pytest.approx(expected, abs=0.01)


def contrary_articles(count):
    """Articles in which people always match the sentence that suits the pixels least."""
    generator = np.random.default_rng(0)
    sentences = [Sentence(f"Remark {n}.", *divmod(n, 3)) for n in range(9)]
    articles = []
    similarities = []
    for _ in range(count):
        pixels, references = generator.normal(size=(2, 9, 1))
        no_captions = np.full((9, 1), np.nan)
        articles.append(Article("", sentences, [ArticlePicture("a")], matched={(int(pixels.argmin()), 0)}))
        similarities.append(similarities_of(pixels, no_captions, references))
    return articles, similarities


def test_many_matches_overrule_the_shipped_weights_and_few_do_not():
    articles, similarities = contrary_articles(200)
    few = refit(articles[:1], similarities[:1])
    many = refit(articles, similarities)
    assert many["pixels"]["pixels"] < 0 < few["pixels"]["pixels"] < joint.WEIGHTS["pixels"]["pixels"]
    assert many["captions"] == joint.WEIGHTS["captions"]
    best = joint.probabilities(articles[0], similarities[0], many).argmax()
    assert (best, 0) in articles[0].matched
    assert refit([], []) == joint.WEIGHTS


def test_a_sentence_that_nobody_judged_is_not_taken_for_a_wrong_one():
    [article], similarities = contrary_articles(1)
    article.matched = {(4, 0)}
    article.shown = {(3, 0), (4, 0), (5, 0)}
    [choice] = matched_choices([article], similarities, "pixels")
    assert choice.right.tolist() == [False, True, False]
