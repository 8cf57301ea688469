"""A user's conditions and expressions on the kept columns of a dataset's baskets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa

from sqlfim.errors import ParameterError, QueryError
from sqlfim.store.basket_tables import kept_value
from sqlfim.store.datasets import Dataset
from sqlfim.store.expressions import columns_used, heeds_zones, literals, missing_column, parsed
from sqlfim.store.steps import Sql, compose, identifier, joined, step
from sqlfim.store.store import Store

#: How many of a column's values are offered for a condition that matches nothing.
_OFFERED_VALUES = 3


def passing(dataset: Dataset, rows: Sql, where: str | None) -> Sql:
    """Those of the dataset's `rows`, or of its pool's, that pass a condition."""
    if not where:
        return rows
    condition = parsed(where, dataset.kept, "--where")
    columns = _columns(dataset, [condition])
    return step("store/passing", rows=rows, columns=columns, condition=condition)


def evaluated(dataset: Dataset, rows: Sql, expressions: Sequence[str], flag: str = "--by") -> Sql:
    """The `rows`, with the values of some columns or expressions as `by_1`, `by_2`..."""
    wanted = [parsed(text, dataset.kept, flag) for text in expressions]
    values = (
        compose("$value AS $name", value=value, name=Sql(f"by_{place}"))
        for place, value in enumerate(wanted, 1)
    )
    selected = joined(", ", [Sql("unnest(sqlfim_basket)"), *values])
    return step("store/evaluated", rows=rows, columns=_columns(dataset, wanted), values=selected)


def type_of(store: Store, dataset: Dataset, expression: str, flag: str = "--where") -> pa.DataType:
    """What an expression gives for a basket. No basket is read for it."""
    rows = evaluated(dataset, dataset.rows, [expression], flag)
    with explaining(dataset, flag):
        return store.arrow(compose("SELECT by_1 FROM $rows LIMIT 0", rows=rows))["by_1"].type


@contextmanager
def explaining(dataset: Dataset, flag: str = "--where") -> Iterator[None]:
    """Where DuckDB refuses a statement in the block, blame the option, and list the columns."""
    try:
        yield
    except QueryError as error:
        kept = ", ".join(map(repr, dataset.kept)) or "none"
        reason = str(error).partition(" Candidate bindings")[0].rstrip(".!")
        if missing := missing_column(error):
            reason = (
                f"there is no kept column {missing!r}. Load again with --keep for it, or if it "
                "is a text, put it in single quotes"
            )
        raise ParameterError(
            f"{flag} failed: {reason}. The columns kept at load, by --keep and --time, are: {kept}."
        ) from error


def nearest_values(store: Store, dataset: Dataset, where: str) -> str:
    """For a condition that no basket passes: sentences on what its columns do hold, if any."""
    if not dataset.baskets:
        return ""
    condition = parsed(where, dataset.kept, "--where")
    names = dict.fromkeys(columns_used([condition], dataset.kept).values())
    return " ".join(_holdings(store, dataset, name, literals(condition)) for name in names)


def _holdings(store: Store, dataset: Dataset, name: str, typed: list[str]) -> str:
    column = {"rows": dataset.rows, "column": kept_value(dataset.kept, name)}
    if dataset.kept[name] == "VARCHAR":
        nearest = step("store/nearest_values", **column, typed=typed, most=_OFFERED_VALUES)
        if values := [repr(value) for (value,) in store.rows(nearest)]:
            what = f"value of {name!r} is" if len(values) == 1 else f"values of {name!r} are"
            return f"The nearest {what} {', '.join(values)}."
    else:
        ((least, greatest),) = store.rows(step("store/value_range", **column))
        if least is not None:
            return f"{name!r} runs from {least} to {greatest}."
    return f"{name!r} is blank in every basket."


def _columns(dataset: Dataset, expressions: list[Sql]) -> Sql:
    """The whole row as a struct, and the kept columns that some expressions use, as they do."""
    zoned = heeds_zones(expressions)

    def column(spelling: str, name: str) -> Sql:
        value = kept_value(dataset.kept, name)
        if zoned and dataset.kept[name] == "TIMESTAMP":
            value = compose("timezone('UTC', $value)", value=value)
        return compose("$value AS $name", value=value, name=identifier(spelling))

    used = columns_used(expressions, dataset.kept)
    kept = (column(spelling, name) for spelling, name in used.items())
    return joined(", ", [Sql("sqlfim_basket"), *kept])
