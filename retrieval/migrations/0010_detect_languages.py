"""Books that stated no language, or plainly the wrong one, get that of their text."""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from retrieval.text.languages import evenly_sampled, true_language


def detect_languages(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    books = apps.get_model("retrieval", "Book").objects
    paragraphs = apps.get_model("retrieval", "Paragraph").objects
    for book in books.all():
        prose = paragraphs.filter(subsection__section__book=book).exclude(kind="code")
        sample = evenly_sampled(list(prose.order_by("pk").values_list("pk", flat=True)))
        texts = list(paragraphs.filter(pk__in=sample).values_list("text", flat=True))
        books.filter(pk=book.pk).update(language=true_language(book.language, texts))


class Migration(migrations.Migration):
    dependencies = [
        ("retrieval", "0009_picture_text"),
    ]

    operations = [
        migrations.RunPython(detect_languages, migrations.RunPython.noop),
    ]
