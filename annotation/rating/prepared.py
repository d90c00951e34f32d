"""Querysets that are turned into SQL once.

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
