import csv
import re
import sys
from pathlib import Path

from annotation.models.campaigns import Campaign
from enrich_site.accounts.api_tokens import set_token
from tests.factories.campaigns import small_book
from tests.factories.rater import Visitor, make_participant


def test_the_documented_script_goes_from_upload_to_export(
    live_server, researcher, run_jobs, tiny_models, monkeypatch, tmp_path, capsys
):
    [script] = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.DOTALL)

    def meanwhile(seconds):
        """Whenever the script waits, the job runner works, or else one more rater does."""
        if not run_jobs():
            rater = Visitor(make_participant(Campaign.objects.get(), consent_version=1).path)
            for _ in ("pictures", "sets"):
                comments = dict.fromkeys(rater.form.xpath(".//textarea/@name"), "Fine")
                assert rater.send(rater.answers() | comments).status_code == 200
            assert rater.participant.tasks_done == 1

    (tmp_path / "book.zip").write_bytes(small_book())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENRICH_URL", live_server.url)
    set_token(researcher, "made-up")
    monkeypatch.setenv("ENRICH_TOKEN", "made-up")
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setattr(sys, "argv", ["study.py", "book.zip"])

    exec(script.replace("time.sleep(", "meanwhile("), {"meanwhile": meanwhile})

    with open("answers.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2 * 2 * 4 * 7  # sections, raters, systems, questions
    assert {row["system"] for row in rows} == {"Gold", "Local", "Global", "Joint"}
    assert Campaign.objects.get(state="closed").entry_path in capsys.readouterr().out
