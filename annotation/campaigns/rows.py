from collections.abc import Sequence

from django.db import connection, models


def insert_rows(model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Plain SQL: `bulk_create` spends most of its time on building model objects."""
    quote, columns = connection.ops.quote_name, {field.name: field.column or "" for field in model._meta.fields}
    listed, marks = ", ".join(quote(columns[name]) for name in names), ", ".join(["%s"] * len(names))
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({listed}) VALUES ({marks})", rows)
