"""Makes baskets of the long layout's rows, where each basket's rows come together.

Rows are tables of `item`, then `key 0`, `key 1`... for the basket, then the kept columns, and
`worth` if they have values.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.ingest.labels import as_integers, as_text, decoded, first_bytes, one_array
from sqlfim.ingest.tally import Tally
from sqlfim.packing import Array

#: Most sources whose rows are scattered show it within this many ids, which are checked at once.
_FIRST_IDS = 1 << 16


class ScatteredError(Exception):
    """The rows of a basket turn out not to come together."""


def basket_ids(keys: Sequence[pa.Array | pa.ChunkedArray]) -> pa.Array:
    """An id for each row: an integer where it can be, else text, or NULL if a part is blank."""
    if len(keys) > 1:
        parts = [pc.replace_substring(as_text(key), "\\", "\\\\") for key in keys]
        parts = [pc.replace_substring(part, "|", "\\|") for part in parts]
        return pc.binary_join_element_wise(*parts, "|")
    key = one_array(keys[0])
    if pa.types.is_integer(key.type) and key.type != pa.uint64():
        return key
    if key.type == pa.string() and (numbers := as_integers(key)) is not None:
        return numbers
    text = as_text(key)
    return text if (numbers := as_integers(text)) is None else numbers


def alike(ids: Sequence[pa.Array]) -> list[pa.Array]:
    """Arrays of ids in one type."""
    if len({part.type for part in ids}) == 1:
        return list(ids)
    numbers = all(pa.types.is_integer(part.type) for part in ids)
    return [part.cast(pa.int64() if numbers else pa.string()) for part in ids]


def runs(batches: Iterable[pa.Table], keys: int, tally: Tally) -> Iterator[pa.Table]:
    """A basket for each run of rows with one id. A batch's last run waits for the next batch."""
    waiting: list[pa.Table] = []
    last = pa.nulls(0)

    def finished() -> pa.Table:
        rows = _stacked(waiting)
        waiting.clear()
        return baskets(rows, np.array([0, len(rows)]), last, tally)

    for batch in batches:
        rows, edges, ids = _find_runs(batch, keys, tally)
        if not len(ids):
            continue
        if waiting and pa.Array.equals(*alike([last, ids[:1]])):  # its first run goes on from there
            waiting.append(rows.slice(0, edges[1]))
            edges, ids = edges[1:], ids[1:]
            if not len(ids):
                continue
        if waiting:
            yield finished()
        if len(ids) > 1:
            yield baskets(rows, edges[:-1], ids[:-1], tally)
        waiting.append(rows.slice(edges[-2]))
        last = ids[-1:]
    if waiting:
        yield finished()


def distinct(chunks: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The same chunks, and then `ScatteredError` if two of their baskets had one id."""
    seen: list[pa.Array] = []
    for chunk in chunks:
        seen.append(one_array(chunk["basket"]))
        if len(seen) == 1:
            _check_distinct([seen[0][:_FIRST_IDS]])
        yield chunk
    _check_distinct(seen)


def baskets(rows: pa.Table, edges: Array, ids: pa.Array, tally: Tally) -> pa.Table:
    """A basket for the rows between each two edges: `items`, `basket`, and the kept columns."""
    rows, edges = rows.slice(edges[0], edges[-1] - edges[0]), edges - edges[0]
    items = one_array(rows["item"])
    tally.add("no_item", _blanks(items))
    offsets = edges.astype(np.int32)
    columns = {"items": pa.ListArray.from_arrays(offsets, items), "basket": ids}
    for name in rows.column_names[1:]:
        cells = one_array(rows[name])
        if name == "worth":
            columns[name] = pa.ListArray.from_arrays(offsets, decoded(cells))
        else:
            columns[name] = _first_values(cells, edges, name, tally)
    return pa.table(columns)


def _find_runs(batch: pa.Table, keys: int, tally: Tally) -> tuple[pa.Table, Array, pa.Array]:
    """The rows that have an id, without it; where each run of them starts; and the runs' ids."""
    columns = [one_array(column) for column in batch.columns[1 : 1 + keys]]
    rows = batch.select([0, *range(1 + keys, batch.num_columns)])
    starts = _starts(columns)
    ids = basket_ids([column.take(starts) for column in columns])
    if ids.null_count:
        named, lengths = ids.is_valid().to_numpy(False), np.diff(starts, append=len(rows))
        tally.add("no_id", lengths[~named].sum())
        rows, ids = rows.filter(np.repeat(named, lengths)), ids.drop_null()
        starts = np.cumsum(lengths[named]) - lengths[named]
    if len(again := _starts([ids])) < len(ids):  # ids that differed only before trimming
        starts, ids = starts[again], ids.take(again)
    return rows, np.append(starts, len(rows)), ids


def _starts(columns: list[pa.Array]) -> Array:
    """The rows that differ from the one before."""
    changed = np.ones(len(columns[0]), bool)
    changed[1:] = reduce(np.logical_or, map(_changes, columns))
    return np.flatnonzero(changed)


def _changes(column: pa.Array) -> Array:
    """For each value but the first, whether it differs from the one before. A NULL always does."""
    if pa.types.is_dictionary(column.type):
        column = column.indices
    changes: Array
    if pa.types.is_integer(column.type) and not column.null_count:
        numbers = column.to_numpy()
        changes = numbers[1:] != numbers[:-1]
    else:
        comparable = pa.types.is_primitive(column.type) and column.type != pa.null()
        column = column if comparable or column.type == pa.string() else as_text(column)
        changes = pc.not_equal(column[1:], column[:-1]).fill_null(True).to_numpy(False)
    return changes


def _stacked(parts: list[pa.Table]) -> pa.Table:
    """A few rows from several batches, which may not agree on their types."""

    def column(name: str) -> pa.Array:
        pieces = [decoded(one_array(part[name])) for part in parts]
        mixed = len({piece.type for piece in pieces}) > 1
        return pa.concat_arrays(list(map(as_text, pieces)) if mixed else pieces)

    return pa.table({name: column(name) for name in parts[0].column_names})


def _first_values(column: pa.Array, edges: Array, name: str, tally: Tally) -> pa.Array:
    """Each basket's first value that is not blank."""
    changes_within = _changes(column)
    changes_within[edges[1:-1] - 1] = False  # a change from one basket to the next does not count
    if not changes_within.any():
        return column.take(edges[:-1])
    text = as_text(column)
    filled = np.flatnonzero(text.is_valid().to_numpy(False))
    owners = np.searchsorted(edges, filled, "right") - 1  # the basket of each filled row
    same_basket = owners[1:] == owners[:-1]
    differing = np.unique(owners[1:][same_basket & _changes(text.take(filled))])
    tally.add("differs", len(differing), repr(name.removeprefix("kept ")))
    firsts = edges[:-1].copy()
    is_first = np.diff(owners, prepend=-1) > 0
    firsts[owners[is_first]] = filled[is_first]
    return column.take(firsts)


def _blanks(items: pa.Array) -> int:
    """How many of the items are blank, found without trimming each one."""
    if pa.types.is_dictionary(items.type) and len(items) > len(items.dictionary):
        if not _blanks(items.dictionary):
            return int(items.null_count)
        return len(items) - int(as_text(items.dictionary).is_valid().take(items.indices).true_count)
    if items.type == pa.string():
        return int(as_text(items.filter(first_bytes(items) <= ord(" "))).null_count)
    if pa.types.is_integer(items.type):
        return int(items.null_count)
    return int(as_text(items).null_count)


def _check_distinct(seen: list[pa.Array]) -> None:
    """Raise `ScatteredError` if an id repeats. Ids that only rise are spared the hashing."""
    ids = pa.chunked_array(alike(seen), None if seen else pa.int64())
    earlier, later = ids[:-1], ids[1:]
    rising = pc.less(earlier, later)
    if ids.type == pa.string() and not pc.all(rising).as_py():
        growth = pc.subtract(pc.binary_length(later), pc.binary_length(earlier))
        rising = pc.if_else(pc.equal(growth, 0), rising, pc.greater(growth, 0))  # T9, then T10
    if len(ids) > 1 and not pc.all(rising).as_py() and len(ids.unique()) < len(ids):
        raise ScatteredError
