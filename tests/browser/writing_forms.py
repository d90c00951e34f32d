"""Every form that writes on a signed-in page, and a site on which each can be sent.

A new route that takes a post needs a row in `FORMS`, or a place in `TESTED_APART`.
"""

from dataclasses import dataclass, field

from django.core.files.base import ContentFile

from annotation.campaigns.editing import create_campaign
from annotation.campaigns.jobs import queue_publishing
from assignment.models.analyses import CountFit
from enrich_site.jobs import queue
from enrich_site.models import Job, User
from enrich_site.uploads import stash
from retrieval.books.jobs import queue_import
from retrieval.captions.sets import save_captions
from retrieval.encoders.registry import find_encoder
from retrieval.models.alignment import GroundTruth
from retrieval.models.refits import Refit
from retrieval.models.training import Training
from tests.factories.bank import make_entries, photo
from tests.factories.books import make_book
from tests.factories.curation import approve, give_scores
from tests.factories.rater import make_participant, pair_campaign, record_highlight
from tests.factories.runs import make_run


@dataclass
class Form:
    """`entered` maps a field's name to its text, its option, or a file's name and bytes.

    With `other`, the form overwrites something, so a second tab that enters those values must be refused.
    """

    route: str
    page: str
    button: str
    entered: dict = field(default_factory=dict)
    other: dict = field(default_factory=dict)
    shows_secret: bool = False  # It answers with a page, since a redirect would have to store the secret.
    follows_changes: bool = False  # A second tab reloads by itself, so it is never out of date.


MANUSCRIPT = b"# Earth\n\n## Rocks\n\nBasalt is dark.\n\n## Ice\n\nIce is cold.\n"
TABLE = ("table.csv", b"file,caption\n")
RUN = ("run.csv", b"subsection,image\n1.1/1,photo-100.jpg\n")
WORDING = "/campaigns/pilot/wording"

FORMS = {
    "books and pictures": [
        Form("books:import", "/books/import/", "Upload", {"file": ("earth.md", MANUSCRIPT)}),
        Form("books:import", "/books/import/", "Fetch the article", {"article": "Basalt"}),
        Form("books:preview", "{preview}", "Import"),
        Form("books:detail", "/books/cells/", "Save the subject", {"subject": "biology"}, {"subject": "art"}),
        Form("bank:upload", "/pictures/add/", "Add to the bank", {"pictures": ("a.jpg", photo(7))}),
        Form("bank:embed", "/pictures/?text=rock", "Prepare for search"),
        Form("bank:reading", "/pictures/", "Go on reading"),
        Form("bank:entry", "/pictures/{image}/", "Save", {"author": "Ada"}, {"caption": "A rock"}),
        Form("bank:change", "/pictures/{spare_image}/", "Block"),
        Form("bank:collection", "/pictures/collections/photos/", "Fill in", {"author": "Ada"}),
        Form("bank:collection", "/pictures/collections/photos/", "Delete"),
        Form("bank:entry", "/pictures/{spare_image}/", "Remove"),
        Form("web:gather", "/gather/?book=cells", "Start gathering"),
        Form("captions:write", "/captions/write/", "Write captions"),
        Form("captions:import", "/captions/import/", "Import captions", {"file": TABLE, "name": "theirs"}),
        Form("captions:checkpoint", "/captions/checkpoint/", "Add a published ClipCap", {"file": TABLE, "name": "a"}),
        Form("captions:train", "/captions/train/", "Train a ClipCap", {"name": "b"}),
        Form("captions:delete", "/captions/set/?name=ours", "Delete"),
        Form("jobs:cancel", "/jobs/{waiting_job}/", "Cancel", follows_changes=True),
        Form("jobs:retry", "/jobs/{failed_job}/", "Try again"),
        Form("books:delete", "/books/rocks/", "Delete the book"),
    ],
    "runs and analyses": [
        Form("runs:book", "/books/cells/runs/", "Start the runs"),
        Form("runs:upload", "/books/cells/runs/upload/", "Add the run", {"label": "Theirs", "file": RUN}),
        Form("runs:delete", "/runs/{spare_run}/", "Delete"),
        Form(
            "curation:book",
            "/books/cells/curate/",
            "Save the policy",
            {"policy": "non-commercial"},
            {"policy": "no-share-alike"},
        ),
        Form("curation:book", "/books/cells/curate/", "Find suggestions"),
        Form("curation:amount", "/books/rocks/curate/", "Set", {"about": "1"}),
        Form("curation:run", "/books/cells/research/", "Save as a run"),
        Form("export:book", "/books/cells/export/", "Export"),
        Form("profile:book", "/books/cells/profile/", "Compare pictures and text"),
        Form("counts:fit", "/counts/", "Fit on this site's books"),
        Form("counts:use", "/counts/", "Use the paper's"),
        Form("ranking:evaluate", "/books/cells/evaluations/", "Evaluate"),
        Form("training:new", "/training/new/", "Start training", {"training_books": "cells", "test_books": "rocks"}),
        Form("training:delete", "/training/{training}/", "Delete"),
        Form("refitting:new", "/training/refits/new/", "Start the refit", {"name": "marked"}),
        Form("refitting:delete", "/training/refits/{refit}/", "Delete"),
        Form("alignment:truths", "/alignment/", "Import", {"file": TABLE}),
        Form("alignment:book", "/books/cells/alignment/", "Let Enrich align the whole book"),
        Form("alignment:read_book", "/books/rocks/alignment/0/", "Find the sentences"),
        Form("alignment:delete_truth", "/alignment/truths/{truth}/", "Delete"),
    ],
    "campaigns and people": [
        Form("campaigns:new", "/campaigns/new/screening/?book=cells", "Create the draft", {"name": "Second"}),
        Form("campaigns:edit", "/campaigns/pilot/settings/", "Save", {"name": "Renamed"}, {"currency": "EUR"}),
        Form("campaigns:wording", f"{WORDING}/consent/", "Save", {"consent": "Agree?"}, {"consent": "Sure?"}),
        Form("campaigns:wording", f"{WORDING}/guidelines/", "Save", {"guidelines": "Look."}, {"guidelines": "See."}),
        Form("campaigns:wording", f"{WORDING}/practice/", "Save", {"feedback": "Good."}, {"text": "Try this."}),
        Form("campaigns:wording", f"{WORDING}/", "Save", {"form-1-DELETE": "on"}, {"form-2-text": "Reworded?"}),
        Form("campaigns:act", "/campaigns/pilot/", "Make a copy"),
        Form("campaigns:researchers", "/campaigns/pilot/", "Add"),
        Form("campaigns:act", "/campaigns/pilot/", "Launch"),
        Form("judges:addresses", "/judge-addresses/", "Allow", {"url": "https://judge.invalid/v1"}),
        Form("judges:addresses", "/judge-addresses/", "Remove"),
        Form("judges:list", "/campaigns/pilot/judges/", "Add the judge", {"name": "Uploaded"}),
        Form("judges:detail", "/campaigns/pilot/judges/{judge}/", "Delete the judge"),
        Form("campaigns:act", "/campaigns/pilot/", "Pause"),
        Form("campaigns:act", "/campaigns/renamed-copy/", "Delete"),
        Form(
            "adjudication:pair",
            "/campaigns/marks/adjudication/0/",
            "Save and go to the next",
            {"sentence-0": "no"},
            {"sentence-1": "yes"},
        ),
        Form("campaigns:raters", "/campaigns/marks/raters/", "Make their links", {"names": "Ada"}),
        Form("campaigns:rater", "/campaigns/marks/raters/{rater}/", "Exclude this rater"),
        Form("campaigns:rater", "/campaigns/marks/raters/{rater}/", "Erase their data"),
        Form("prolific:study", "/campaigns/paid/prolific/", "Save the id", {"study_id": "a" * 24}),
        Form("results:import", "/results/import/", "Import", {"file": ("a.jsonl", b"{}"), "campaign": "Old"}),
        Form("replace_token", "/account/", "Make a new token", shows_secret=True),
        Form("people", "/people/", "Make their link", {"username": "ada@example.org"}),
        Form("change_person", "/people/", "Suspend"),
    ],
}
TESTED_APART = {
    # Sent by htmx: test_forms.py has a test for each.
    *("books:concepts", "curation:change", "curation:undo", "curation:upload", "captions:draft"),
    # Hidden by the setting that the other rows need: see tests/retrieval/picture_sources/test_contact.py.
    "web:contact",
    # They need the stand-in for the web: see tests/assignment/finding and test_finding.py.
    *("finding:start", "finding:take"),
    # They replace the session, with which a second send would have to come.
    *("account", "logout"),
    # The view and form of a row above, under a second address.
    *("alignment:truth", "alignment:read_truth", "ranking:evaluation"),
}


def fill_site(owner, run_jobs):
    """Store something for each form to work on. Returns the values that the rows' addresses name."""
    book = make_book(sections=1)
    rocks = make_book("rocks", sections=1, paragraphs=3)
    entries = make_entries(4, first_seed=100, caption="Photo {}")
    runs = [make_run(book, "local", entries[:1]), make_run(book, "joint", entries[1:2])]
    approve(book, entries[0], book.sections.get().subsections.first(), 0, owner)
    give_scores(rocks, entries[:2])
    save_captions("ours", {entries[0].image_id: "A photo."}, "")
    User.objects.create_user("colleague", role=User.Role.RESEARCHER)
    CountFit.objects.create(result={"table": []}, in_use=True)
    training = Training.objects.create(
        name="Tuned", setting="frozen", base=find_encoder(), epochs=1, batch_size=2, learning_rate=0.1
    )

    pilot = create_campaign(owner, "Pilot", runs=[run.pk for run in runs])
    create_campaign(owner, "Paid", runs=[run.pk for run in runs], recruitment="prolific")
    marks = pair_campaign(
        texts=["A roof. A door."], researcher=owner, slug="marks", recruitment="invitation", raters_per_item=1
    )
    rater = make_participant(marks)
    record_highlight(rater, marks.items.get(), "roof")
    queue_publishing(marks)

    queue_import(stash(ContentFile(MANUSCRIPT, "earth.md")), owner, preview=True)
    preview = run_jobs()[-1].result["url"]
    waiting_job = queue.add("sample.never_run", "Waiting", owner, Job.Lane.DEFAULT, {})
    failed_job = Job.objects.create(title="Failed", function=waiting_job.function, user=owner, state="failed")
    return {
        "preview": preview,
        "image": entries[2].image_id,
        "spare_image": entries[3].image_id,
        "spare_run": make_run(book, "global", entries[:2]).pk,
        "training": training.pk,
        "refit": Refit.objects.create(name="ours", kind="aligner", created_by=owner).pk,
        "truth": GroundTruth.objects.get().pk,
        "rater": rater.pk,
        "judge": pilot.judges.create(name="Spare").pk,
        "waiting_job": waiting_job.pk,
        "failed_job": failed_job.pk,
    }
