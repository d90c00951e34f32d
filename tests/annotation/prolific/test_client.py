import pytest

from annotation.prolific import client, links
from annotation.prolific.client import NotFound, Prolific, Submission, Unavailable
from enrich_site.errors import InputError
from tests.factories.prolific import TOKEN


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(client.time, "sleep", waited.append)
    return waited


def test_every_page_is_read_though_the_server_caps_its_size(prolific):
    sessions = [prolific.start("ours", f"person{number}") for number in range(7)]
    prolific.start("theirs", "someone")

    assert [row.id for row in Prolific(TOKEN).submissions("ours")] == sessions


def test_both_spellings_of_a_submission_read_alike(prolific):
    session = prolific.start("ours", "person", "AWAITING REVIEW")
    expected = Submission(session, "person", "ours", "AWAITING REVIEW")

    assert Prolific(TOKEN).submission(session) == expected
    assert list(Prolific(TOKEN).submissions("ours")) == [expected]


def test_429_is_tried_again_after_longer_and_longer_waits(prolific, waits):
    prolific.failures = [429, 429, 429]

    Prolific(TOKEN).check_token()

    assert waits == [2, 4, 8]


def test_endless_429s_end_with_a_message(prolific, waits):
    prolific.failures = [429] * 9

    with pytest.raises(Unavailable, match="busy"):
        Prolific(TOKEN).check_token()
    assert len(prolific.requests) == 5


def test_a_draft_is_not_sent_twice_after_a_server_error(prolific):
    prolific.failures = [502]

    with pytest.raises(Unavailable):
        Prolific(TOKEN).draft_study({})
    assert len(prolific.requests) == 1


def test_prolifics_reason_is_passed_on():
    with pytest.raises(InputError, match="reward"):
        Prolific(TOKEN).draft_study({"name": "Study"})


@pytest.mark.parametrize("token", ["wrong-secret", "two words", "line\nbreak", "sécret"])
def test_a_bad_token_is_refused_and_not_repeated(token):
    with pytest.raises(InputError, match="token") as refusal:
        Prolific(token).check_token()
    assert token not in str(refusal.value)


@pytest.mark.parametrize("session", ["..", "../users/me", "a?b", ""])
def test_a_visitors_id_cannot_choose_the_path(prolific, session):
    with pytest.raises(NotFound):
        Prolific(TOKEN).submission(session)
    assert prolific.requests == []


def test_the_study_url_has_prolifics_placeholders():
    assert links.study_url("https://lab.example/r/abc/") == (
        "https://lab.example/r/abc/?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"message": "Not created.", "detail": "No funds."}, "Not created. – No funds."),
        ({"error": {"status": 400, "title": "Invalid", "detail": {"reward": ["Low."]}}}, "Invalid – reward: Low."),
        ({"status": 400, "error_code": 1, "title": "Invalid", "detail": ["One.", "Two."]}, "Invalid – One. Two."),
        ({"error": "Closed."}, "Closed."),
        (["Closed."], "Closed."),
        ({"detail": None}, "HTTP 400"),
    ],
)
def test_every_shape_of_error_shows_its_words(prolific, body, words):
    prolific.answer = lambda *request: (400, body)

    with pytest.raises(InputError) as refusal:
        Prolific(TOKEN).check_token()
    assert str(refusal.value) == f"Prolific refused the request: {words}"
