from collections.abc import Sequence
from typing import Any

from django.db import connection, models


def insert_rows(model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Plain SQL: `bulk_create` spends most of its time on building model objects."""
    quote, columns = connection.ops.quote_name, {field.name: field.column or "" for field in model._meta.fields}
    listed, marks = ", ".join(quote(columns[name]) for name in names), ", ".join(["%s"] * len(names))
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({listed}) VALUES ({marks})", rows)


def delete_rows(rows: models.QuerySet[Any]) -> int:
    """Plain SQL, for rows that nothing refers to any more; the database refuses others."""
    query, values = rows.values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM {connection.ops.quote_name(rows.model._meta.db_table)} WHERE id IN ({query})", values
        )
        return cursor.rowcount
