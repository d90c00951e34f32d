"""An installed Enrich runs the whole loop with no checkout in sight."""

import re
import subprocess
import sys
import sysconfig
import venv

import httpx
import pytest

from tests.deployment import ROOT, Deployment, finished
from tests.factories.campaigns import small_book

NO_STEPS = {"consent": "", "guidelines": "", "practice": {}, "comprehension": [], "attention_checks": []}


def pip(python, *arguments):
    command = [python, "-m", "pip", *arguments, "--no-deps", "--no-index", "--no-build-isolation"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """The `enrich` command of a new environment, which borrows only the dependencies of this one."""
    if request.param == "wheel":
        pip(sys.executable, "wheel", ROOT, "--wheel-dir", tmp_path)
        [source] = tmp_path.glob("enrich-*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("This is not a git checkout")
    venv.create(tmp_path / "env")
    [site_packages] = tmp_path.glob("env/lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    pip(tmp_path / "env/bin/python", "install", "--ignore-installed", source)
    return tmp_path / "env/bin/enrich"


def rate_everything(link):
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as rater:
        page = rater.post(link)
        assert "Ich habe ihn gelesen" in page.text  # The catalogues are installed too.
        for asset in re.findall(r'"(/static/[^"]+)"', page.text):
            rater.get(page.url.join(asset)).raise_for_status()
        url = page.url.join(f"/api{page.url.path}")
        task = rater.get(url).raise_for_status().json()
        while "page" in task:
            answers = {each["name"]: [each["choices"][0]["value"]] for each in task["questions"] if each["required"]}
            task = rater.post(url, json={"page": task["page"], "answers": answers}).raise_for_status().json()
    return task["code"]


def test_the_whole_loop(installed, tmp_path, tiny_checkpoints):
    models = dict(zip(("ENRICH_ENCODER", "ENRICH_SENTENCE_ENCODER"), tiny_checkpoints, strict=True))
    with Deployment(tmp_path / "elsewhere", program=[installed], **models) as enrich:
        assert enrich.python("import annotation; print(annotation.__file__)").startswith(str(tmp_path))
        api = enrich.start().api()

        def post(path, **request):
            return api.post(f"/api/{path}", **request).raise_for_status().json()

        [book] = finished(api, post("books/", files={"file": ("book.zip", small_book())}))["result"]["books"]
        runs = finished(api, post(f"books/{book}/runs/", json={"systems": ["gold", "enrich"]}))["result"]["runs"]
        post("campaigns/", json={"name": "Pilot", "runs": runs, "language": "de", **NO_STEPS})
        assert rate_everything(post("campaigns/pilot/launch/")["link"])
        assert "usefulness" in enrich.run("export_annotations", "pilot").stdout
        assert enrich.run("compare", "pilot").stdout.startswith("question,")
