"""The commands, pages and changes that benchmarks/scale.py times."""

import re

from django.conf import settings
from django.core.files.base import ContentFile

from annotation.answer_export.files import export_names
from annotation.kinds.rating.analysis import RatingAnalysis
from annotation.models.campaigns import Campaign
from annotation.results.views import PARTS
from benchmarks.tools import OPENSTAX
from retrieval.books.queries import counted_sections, get_book
from retrieval.models.alignment import GroundTruth
from tests.site.test_access import routes

BOOK = "book-0"
MISNAMED = "cnx_psych_01_02_freud.jpg"  # in the wrong case, so every name in the bank is compared
COMMANDS = (
    "sign_in_link",
    "import_book {data}/psychology --slug spare",
    "import_images {data}/physics/media --collection spare-pictures",
    f"rank {BOOK} --section {{section}}",
    f"assign {BOOK} --section {{section}}",
    f"assign {BOOK} --system gold",
    f"align {BOOK}",
    f"gather_images {BOOK} --estimate",
    f"profile_book {BOOK}",
    f"export_book {BOOK} --output {{scratch}}/book.epub",
    "fit_counts",
    "compare rating",
    "export_annotations rating",
    "export_results rating comparison.csv",
    "plan_study",
    "import_ratings {data}/../ratings/user_annotation --campaign imported",
    "backup {scratch}/backup.zip",
)


def longest_section():
    return counted_sections(get_book(BOOK)).order_by("subsection_count", "pk").last()


def route_values():
    """{pattern of a placeholder in a route: what to put there}, the most particular first."""
    section = longest_section()
    subsection = section.subsections.first()
    figure = section.book.collection.entries.first()
    rating = Campaign.objects.get(slug="rating")
    return {
        r"campaigns/<\w+:slug>(?=/adjud)": ["marking"],
        r"campaigns/<\w+:slug>": ["rating", "marking"],
        r"books/<\w+:slug>": [BOOK],
        r"collections/<\w+:slug>": ["web"],
        r"subsections/<\w+:pk>": [subsection.pk],
        r"(?:sections|curate)/<\w+:pk>": [section.pk],
        r"alignment/<\w+:number>": [section.position],
        r"raters/<\w+:pk>": [rating.participants.first().pk],
        r"truths/<\w+:pk>": [GroundTruth.objects.get().pk],
        r"export/<\w+:name>": export_names(rating),
        r"files/<\w+:name>": ["methods.txt", "sections.svg"],
        r"tables/<\w+:name>": RatingAnalysis.tables,
        r"parts/<\w+:part>": PARTS,
        r"profile/<\w+:name>": ["q1", "q2"],
        r"wording/<\w+:part>": ["consent"],
        r"new/<\w+:kind>": list(settings.TASK_KINDS),
        r"\.<\w+:\w+>": ["svg"],
        r"<\w+:sha256>": [figure.image_id],
        r"<\w+:size>": ["thumb"],
        r"<[^>]+>": [1],
    }


def query_strings():
    """{pattern of a path: the queries that make that page do other work}"""
    section = longest_section()
    subsection = section.subsections.first()
    figure = section.book.collection.entries.first()
    searches = ["text=a+neuron", f"like={figure.image_id}", f"text=a+neuron&collection={BOOK}", "text=cell&licence=pd"]
    return {
        "^pictures/$": [*searches, "text=no_such.jpg", "blocked=on", "licence=cc0", f"collection={BOOK}"],
        "api/pictures/$": ["offset=300000", "collection=web&licence=pd"],
        "captions/set/|api/captions/$": ["name=drafts", "name=drafts&csv"],
        "/\\d+/(candidates|search|edit|upload)/$|api/pictures/search/": [
            f"subsection={subsection.key}&q=neuron&text=neuron&entry={figure.pk}"
        ],
        "runs/compare/": [f"section={section.key}"],
        "plan/": ["pilot=rating"],
    }


def paths_of(route, values):
    """The route with its placeholders filled in, in every way."""
    for pattern, choices in values.items():
        found = re.search(pattern, route)
        if found:
            paths = []
            for choice in choices:
                filled = re.sub("<.*>", str(choice), found[0])
                paths += paths_of(route.replace(found[0], filled), values)
            return paths
    return [route]


def pages():
    """Every address to get."""
    values = route_values()
    queries = query_strings()
    for route in routes():
        if route.startswith(("admin/", "sign-", "invitation/")):
            continue
        for path in paths_of(route, values):
            yield f"/{path}"
            for pattern, own_queries in queries.items():
                if re.search(pattern, path):
                    yield from (f"/{path}?{query}" for query in own_queries)


def changes(client):
    """(method, path, data), each made after the one before has run. They leave the data nearly as it was."""
    section_path = f"/api/books/{BOOK}/curation/sections/{longest_section().pk}/"
    review = client.get(section_path).json()
    decision = {"version": review["version"], "action": "reject", "entry": review["cards"][0]["entry"]}
    yield "post", f"{section_path}decisions/", decision
    yield "post", f"{section_path}undo/", {"version": review["version"] + 1}
    with next((OPENSTAX / "physics/media").glob("*.jpg")).open("rb") as example:
        yield "post", "/api/pictures/similar/", {"example": example}
    runs = Campaign.objects.get(slug="rating").design["runs"]
    books = Campaign.objects.get(slug="marking").design["books"]
    designs = {
        "rated": {"runs": runs, "section_sample": 60},
        "screened": {"kind": "screening", "books": books, "section_sample": 60},
    }
    for name, design in designs.items():
        yield "post", "/api/campaigns/", {"name": name, **design}
        yield "delete", f"/api/campaigns/{name}/", None
    for action in "resume", "close":
        yield "post", f"/api/campaigns/marking/{action}/", None
    for action in "close", "resume":
        yield "post", f"/api/campaigns/rating/{action}/", None
    yield "post", "/api/collections/web/credit/", {"author": "Ana Ruiz"}
    table = f"subsection,image\n{longest_section().subsections.first().key},{MISNAMED}"
    yield "post", f"/api/books/{BOOK}/runs/upload/", {"label": "Ours", "file": ContentFile(table.encode(), "run.csv")}
    yield "delete", "/api/campaigns/imported/", None
    yield "delete", "/api/collections/spare-pictures/", None
    yield "delete", "/api/books/spare/", None
