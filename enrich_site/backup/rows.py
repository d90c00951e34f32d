"""Every table as JSON Lines, in a form that SQLite and PostgreSQL both read."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader

from enrich_site.batches import batches

Migration = tuple[str, str]
BATCH = 1000


def models_at(migrations: Iterable[Migration]) -> list[type[models.Model]]:
    """The models as those migrations left them, so that any later version can restore a backup."""
    state = MigrationLoader(None).project_state(list(migrations))  # type: ignore[arg-type]
    return [model for model in state.apps.get_models(include_auto_created=True) if not model._meta.proxy]


@contextmanager
def snapshot() -> Iterator[None]:
    """Read one moment of the database while others go on writing."""
    if connection.vendor == "sqlite":
        # atomic() would take the write lock.
        connection.cursor().execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")
    else:
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


def dump_rows(model: type[models.Model]) -> Iterator[bytes]:
    names = [field.attname for field in _stored_fields(model)]
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    rows = model._base_manager.order_by().values_list(*names).iterator(BATCH)
    for batch in batches(chain([names], rows), BATCH):
        yield "".join(encode(row) + "\n" for row in batch).encode()


def load_rows(model: type[models.Model], lines: Iterator[bytes]) -> None:
    """Insert with plain SQL, because saving a model would stamp `auto_now` fields with today."""
    by_name = {field.attname: field for field in _stored_fields(model)}
    fields = [by_name[name] for name in json.loads(next(lines))]
    database = transaction.get_connection()
    quote = database.ops.quote_name
    table, columns = quote(model._meta.db_table), ", ".join(quote(field.column or "") for field in fields)
    insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    with database.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table}")
        for batch in batches(lines, BATCH):
            rows = (zip(fields, json.loads(line), strict=True) for line in batch)
            values = [[field.get_db_prep_save(field.to_python(cell), database) for field, cell in row] for row in rows]
            cursor.executemany(insert, values)
        for statement in database.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)


def drop_all_tables() -> None:
    cascade = "" if connection.vendor == "sqlite" else " CASCADE"
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _stored_fields(model: type[models.Model]) -> list["models.Field[Any, Any]"]:
    return [field for field in model._meta.concrete_fields if not field.generated]


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
