"""What a source says about its items: their names, and their categories."""

from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import ConflictError, InputError, ParameterError
from sqlfim.ingest.labels import as_labels, decoded, hashable, one_array, value_type
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.store.datasets import Dataset
from sqlfim.store.expressions import column_meant
from sqlfim.store.steps import step
from sqlfim.store.store import Store

#: The counts of this many batches are added up, so that memory follows the items and not the rows.
_MOST_PARTS = 16


class _Mentions:
    """How many rows have each item with each text in one column."""

    def __init__(self) -> None:
        self._parts: list[pa.Table] = []

    def add(self, items: pa.Array, texts: pa.Array) -> None:
        pairs = pa.table({"label": hashable(items), "text": hashable(texts)})
        counts = pairs.group_by(["label", "text"], use_threads=False).aggregate([([], "count_all")])
        spelled = {name: _as_strings(one_array(counts[name])) for name in ("label", "text")}
        self._parts.append(pa.table({**spelled, "rows": counts["count_all"]}))
        if len(self._parts) > _MOST_PARTS:
            self._parts = [_summed(pa.concat_tables(self._parts))]

    def counts(self) -> pa.Table:
        """(label, text, rows), without blanks, the commonest first."""
        raw = _summed(pa.concat_tables(self._parts))
        tidied = {name: as_labels(raw[name]) for name in ("label", "text")}
        sums = _summed(pa.table({**tidied, "rows": raw["rows"]}).drop_null())
        return sums.sort_by([("rows", "descending"), ("text", "ascending")])


def _as_strings(values: pa.Array) -> pa.Array:
    """Text is left untidy until the end, when each of its spellings needs that only once."""
    return decoded(values) if value_type(values) == pa.string() else as_labels(values)


def _summed(counts: pa.Table) -> pa.Table:
    sums = counts.group_by(["label", "text"], use_threads=False).aggregate([("rows", "sum")])
    return sums.rename_columns({"rows_sum": "rows"})


class Products:
    """Gathers names and categories from batches of rows, and stores them with a dataset."""

    def __init__(self) -> None:
        self._names: _Mentions | None = None
        self._levels: dict[str, _Mentions] = {}

    def add(self, items: pa.Array, rows: pa.Table, name: str | None, levels: Sequence[str]) -> None:
        """Take in some rows: the item of each, and the columns of its name and its categories."""
        for column in filter(None, (name, *levels)):
            if pa.types.is_nested(items.type) or pa.types.is_nested(rows[column].type):
                raise InputError(f"A row has one item and one value of {column!r}, not a list.")
        if name:
            self._names = self._names or _Mentions()
            self._names.add(items, one_array(rows[name]))
        for column in levels:
            if column.casefold() == "item":
                raise ParameterError("A --category cannot be called 'item': rename the column.")
            level = column_meant(column, self._levels) or column
            self._levels.setdefault(level, _Mentions()).add(items, one_array(rows[column]))

    def labels(self) -> set[str]:
        """The items that have a name or a category here."""
        columns = filter(None, (self._names, *self._levels.values()))
        return {label for each in columns for label in each.counts()["label"].to_pylist()}

    def save(
        self, store: Store, dataset: Dataset, known: Vocabulary, tally: Tally, replace: bool = False
    ) -> Dataset:
        """An item keeps the name and the categories that it has, unless they are to be replaced.

        A second category is refused, but for a level that a list of products has given. That list
        outranks the rows, which may well go on in their old way.
        """
        key = {"dataset_id": dataset.dataset_id}
        if dataset.folds_case:
            store.run(step("ingest/respell_names", **key))
            store.run(step("ingest/respell_categories", **key))
        spelling = _speller(known, dataset.folds_case)
        if self._names:
            if replace:
                store.run(step("ingest/delete_names", **key))
            names = _respelled(self._names.counts(), "label", spelling)
            store.run(step("ingest/save_names", **key, names=names))
        stored_levels = dataset.levels(store) if self._levels else []
        listed_levels = set(dataset.recipe.get("listed_levels", ()))
        for level, mentions in self._levels.items():
            level = column_meant(level, stored_levels) or level
            if replace:
                listed_levels.add(level)
                store.run(step("ingest/delete_categories", **key, level=level))
            stored = store.rows(step("ingest/level_categories", **key, level=level))
            spelled = Vocabulary((category for (category,) in stored), dataset.folds_case)
            found = _respelled(mentions.counts(), "label", spelling)
            found = _respelled(found, "text", _speller(spelled, dataset.folds_case))
            _refuse_two_categories(found, level)
            moved = store.rows(step("ingest/moved_items", **key, level=level, found=found))
            if moved and level not in listed_levels:
                raise _second_category(moved, level)
            tally.add("moved", len(moved), repr(level))
            store.run(step("ingest/save_categories", **key, level=level, found=found))
        if not self._levels:
            return dataset
        recipe = {**dataset.recipe, "listed_levels": sorted(listed_levels)}
        return dataset.update(store, annotations=dataset.annotations + 1, recipe=recipe)


def _speller(known: Vocabulary, fold_case: bool) -> Callable[[str], str]:
    """Spells a text as `known` does. With `fold_case`, a new one stays as it was first spelled."""
    first: dict[str, str] = {}

    def folding(text: str) -> str:
        return first.setdefault(text.casefold(), known.spelling(text))

    return folding if fold_case else known.spelling


def _respelled(rows: pa.Table, column: str, spelling: Callable[[str], str]) -> pa.Table:
    spelled = pa.array(map(spelling, rows[column].to_pylist()), pa.string())
    return rows.drop_columns(column).append_column(column, spelled)


def _refuse_two_categories(found: pa.Table, level: str) -> None:
    by_item = found.group_by("label", use_threads=False).aggregate([("text", "distinct")])
    several = by_item.filter(pc.greater(pc.list_value_length(by_item["text_distinct"]), 1))
    if len(several):
        label, (one, other, *_) = several["label"][0].as_py(), several["text_distinct"][0].as_py()
        raise InputError(
            f"The item {label!r} has two categories in {level!r}: {one!r} and {other!r}. Give it "
            f"one, or leave out this --category. Items with two or more: {len(several):,}."
        )


def _second_category(moved: list[tuple[str, str, str]], level: str) -> ConflictError:
    label, stored, new = moved[0]
    return ConflictError(
        f"The item {label!r} has two categories in {level!r}: {stored!r} in the dataset, and "
        f"{new!r} here, so nothing was added. Mend the source, or first `annotate` the dataset "
        f"from a list of products, which then outranks the rows. Items with two: {len(moved):,}."
    )
