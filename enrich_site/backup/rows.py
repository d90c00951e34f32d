"""Every table as JSON Lines, in a form that SQLite and PostgreSQL both read."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader

from enrich_site.backup.left_out import hide_tokens
from enrich_site.batches import batches

Migration = tuple[str, str]
BATCH = 1000
NOT_IN_POSTGRESQL = re.compile(r"[\0\ud800-\udfff]")
MAY_HOLD_SUCH = re.compile(rb"\\u(0000|d[89a-f])")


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
    """Chunks of lines: the names of the columns, then each row's values."""
    names = [field.attname for field in _stored_fields(model)]
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    yield f"{encode(names)}\n".encode()
    label = model._meta.label
    for batch in batches(model._base_manager.order_by().values(*names).iterator(BATCH), BATCH):
        lines = []
        for row in batch:
            hide_tokens(label, row)
            lines.append(encode([row[name] for name in names]) + "\n")
        yield "".join(lines).encode()


def load_rows(model: type[models.Model], lines: Iterator[bytes]) -> int:
    """Fill a table from what `dump_rows` wrote. Return how many rows had characters replaced.

    Plain SQL, because saving a model would stamp `auto_now` fields with today.
    """
    by_name = {field.attname: field for field in _stored_fields(model)}
    fields = [by_name[name] for name in json.loads(next(lines, b""))]
    database = transaction.get_connection()
    quote = database.ops.quote_name
    table = quote(model._meta.db_table)
    columns = ", ".join(quote(field.column or "") for field in fields)
    insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    mended_rows = 0
    with database.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table}")
        for batch in batches(lines, BATCH):
            values = []
            for line in batch:
                row = json.loads(line)
                if database.vendor == "postgresql" and MAY_HOLD_SUCH.search(line):
                    mended = _fit_for_postgresql(row)
                    mended_rows += mended != row
                    row = mended
                cells = zip(fields, row, strict=True)
                values.append([field.get_db_prep_save(field.to_python(cell), database) for field, cell in cells])
            cursor.executemany(insert, values)
        for statement in database.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)
    return mended_rows


def _stored_fields(model: type[models.Model]) -> list["models.Field[Any, Any]"]:
    return [field for field in model._meta.concrete_fields if not field.generated]


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _fit_for_postgresql(value: Any) -> Any:
    """The JSON value with U+FFFD for each null character and lone surrogate, which only SQLite can store."""
    if isinstance(value, str):
        return NOT_IN_POSTGRESQL.sub("\ufffd", value)
    if isinstance(value, list):
        return [_fit_for_postgresql(item) for item in value]
    if isinstance(value, dict):
        return {_fit_for_postgresql(key): _fit_for_postgresql(item) for key, item in value.items()}
    return value
