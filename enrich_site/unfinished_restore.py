"""The mark of a restore that has not finished. It is a table, so that every machine sees it."""

from django.db import connection

from enrich_site.errors import InputError

TABLE = "enrich_unfinished_restore"


def is_marked() -> bool:
    return TABLE in connection.introspection.table_names()


def mark() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE IF NOT EXISTS {TABLE} (unused integer)")


def unmark() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE {TABLE}")


def refuse_if_marked() -> None:
    if is_marked():
        raise InputError(
            "A restore into this database has not finished, so its data is not whole. Run `enrich restore` again."
        )
