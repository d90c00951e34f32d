"""Cheap queries for the few that run with every submit.

On a rater's path the ORM spends ten times longer writing a query than the database does answering it.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

Row = TypeVar("Row")


class Argument(NamedTuple):
    number: int


class Prepared(Generic[Row]):
    """Decorates a function that builds a queryset from numbers and strings. Calling it gives the rows.

    The queryset may use `select_related` on foreign keys that are never null, or `values_list`.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self.build = build

    @cached_property
    def compiled(self) -> tuple[Any, str, Any, Any]:
        arguments = [RawSQL("%s", [Argument(number)]) for number in range(self.build.__code__.co_argcount)]
        compiler = self.build(*arguments).query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return compiler, sql, parameters, compiler.get_converters([column for column, *_ in compiler.select])

    def __call__(self, *arguments: int | str) -> list[Row]:
        compiler, sql, parameters, converters = self.compiled
        with connection.cursor() as cursor:
            cursor.execute(sql, [arguments[each.number] if isinstance(each, Argument) else each for each in parameters])
            rows = list(compiler.apply_converters(cursor.fetchall(), converters))
        build: Any = tuple if compiler.query.values_select else lambda row: _instance(compiler.klass_info, row)
        return [build(row) for row in rows]


def _instance(layout: dict[str, Any], row: list[Any]) -> Model:
    model = layout["model"]
    names = [field.attname for field in model._meta.concrete_fields]
    instance: Model = model.from_db(DEFAULT_DB_ALIAS, names, [row[index] for index in layout["select_fields"]])
    for related in layout.get("related_klass_infos", ()):
        related["field"].set_cached_value(instance, _instance(related, row))
    return instance


def update_if(instance: Model, expected: dict[str, Any], **changes: Any) -> bool:
    """Change the instance's row, and the instance, if the row still has the `expected` values."""
    meta, quote, where = instance._meta, connection.ops.quote_name, {"id": instance.pk, **expected}
    fields = {field.attname: field for field in meta.fields}
    assignments, conditions = ([f"{quote(name)} = %s" for name in names] for names in (changes, where))
    values = [fields[name].get_db_prep_save(value, connection) for name, value in (*changes.items(), *where.items())]
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {meta.db_table} SET {', '.join(assignments)} WHERE {' AND '.join(conditions)}", values)
        if changed := cursor.rowcount == 1:
            vars(instance).update(changes)
    return bool(changed)


def insert(instance: Model) -> None:
    """`save()` for a new row with an automatic id."""
    meta, quote = instance._meta, connection.ops.quote_name
    values = {
        field.attname: field.get_db_prep_save(getattr(instance, field.attname), connection)
        for field in meta.fields
        if not field.primary_key
    }
    columns, marks = ", ".join(map(quote, values)), ", ".join(["%s"] * len(values))
    returning = connection.features.can_return_columns_from_insert
    with connection.cursor() as cursor:
        sql = f"INSERT INTO {meta.db_table} ({columns}) VALUES ({marks}) {'RETURNING id' if returning else ''}"
        cursor.execute(sql, list(values.values()))
        instance.pk = cursor.fetchall()[0][0] if returning else cursor.lastrowid
    instance._state.adding = False
