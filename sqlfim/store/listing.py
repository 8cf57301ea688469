"""Lists a dataset's baskets: the orders behind an itemset or a rule."""

from collections.abc import Sequence

from sqlfim.errors import NotFoundError, ParameterError
from sqlfim.packing import HEAD_BITS
from sqlfim.store import basket_tables
from sqlfim.store.conditions import explaining, passing
from sqlfim.store.datasets import Dataset
from sqlfim.store.items import resolve
from sqlfim.store.steps import Sql, compose, identifier, joined, number, step
from sqlfim.store.store import Store

_OWN_COLUMNS = ("basket", "items", "names", "value")


def chosen(store: Store, dataset: Dataset, contains: Sequence[str], where: str | None) -> Sql:
    """The stored rows that hold all of some items or categories, and that pass a condition."""
    tests = [_holds_any(_codes(store, dataset, typed)) for typed in contains]
    condition = joined(" AND ", tests or [Sql("true")])
    holding = compose("(FROM $table WHERE $condition)", table=dataset.table, condition=condition)
    if not where:
        return holding
    # The condition is evaluated once, since it may read the clock, chance or a table of the user's.
    passed = compose("SELECT position FROM $rows", rows=passing(dataset, holding, where))
    with explaining(dataset):
        positions = store.arrow(passed)
    return step("store/baskets_at", table=dataset.table, positions=positions)


def readable(store: Store, dataset: Dataset, rows: Sql) -> Sql:
    """Stored rows as (basket, items, names, value), and then each kept column."""
    titles = {
        name: f"{field} (kept)" if field.lower() in _OWN_COLUMNS else field
        for name, field in basket_tables.field_names(dataset.kept).items()
    }
    kept = (
        compose(
            ", $value AS $title",
            value=basket_tables.kept_value(dataset.kept, name),
            title=identifier(titles[name]),
        )
        for name in dataset.kept
    )
    dataset_id = number(dataset.dataset_id)
    entries = step("store/item_entries", dataset_id=dataset_id)
    return step(
        "store/list_baskets",
        rows=rows,
        entries=basket_tables.looked_up(entries),
        has_names=Sql(str(bool(store.value(step("store/count", rows=dataset.name_rows))))),
        kept=joined("", kept),
    )


def _codes(store: Store, dataset: Dataset, typed: str) -> list[int]:
    """The codes of the items in `aisle=dairy`, else that of an item, else those in `dairy`."""
    if codes := _category_codes(store, dataset, typed, may_be_bare=False):
        return codes
    try:
        (label,) = resolve(store, dataset, [typed])
    except NotFoundError:
        if codes := _category_codes(store, dataset, typed, may_be_bare=True):
            return codes
        raise
    return [store.value(step("store/item_code", dataset_id=dataset.dataset_id, label=label))]


def _category_codes(store: Store, dataset: Dataset, typed: str, may_be_bare: bool) -> list[int]:
    asked = {"typed": typed, "may_be_bare": may_be_bare}
    meant = dict(store.rows(step("store/category_codes", dataset_id=dataset.dataset_id, **asked)))
    if len(meant) > 1:
        raise ParameterError(f"{typed!r} may mean {' or '.join(map(repr, meant))}: give one.")
    return next(iter(meant.values()), [])


def _holds_any(codes: list[int]) -> Sql:
    """A test on the packed form, so that only the baskets that pass it are decoded."""
    mask = sum(1 << code for code in codes if code < HEAD_BITS)
    tail = [code for code in codes if code >= HEAD_BITS]
    in_tail = f" OR list_has_any(tail, {tail})" if tail else ""
    return Sql(f"((head & {mask}::UBIGINT) <> 0{in_tail})")
