"""Completes baskets that a stream has had in part.

That happens when a file ended in half a line, when an order gained a row, and when a log was
rotated in the middle of an order. `changes` are rows of (file_basket, id, time, items), with what
the stream had of each basket in `old_id`, `old_time` and `old_items`.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError
from sqlfim.packing import Array
from sqlfim.store.steps import Sql, compose
from sqlfim.streaming.arrivals import as_texts
from sqlfim.streaming.engine import TIMESTAMP, Engine, Progress, ticks_of

BASKET = pa.schema({"id": pa.string(), "time": TIMESTAMP, "items": pa.list_(pa.string())})
Commit = tuple[Progress, pa.Table | None]


def changes_of(places: Array, old: pa.Table, new: pa.Table) -> pa.Table:
    """Some baskets of a file, as they were and as they are. Blank ones stand in for any missing."""
    old, new = _padded(old, len(places)), _padded(new, len(places))
    names = ["file_basket", *BASKET.names, *(f"old_{name}" for name in BASKET.names)]
    return pa.table([places, *new.columns, *old.columns], names)


def amend(engine: Engine, file_id: int, changes: pa.Table, *, by_id: bool) -> Iterator[Commit]:
    """Apply the changes to those of the baskets that the stream still retains."""
    found = _stored(engine, file_id, changes, by_id)
    # Under a duration, a basket whose time has changed is withdrawn, and then arrives again.
    is_moved = np.zeros(len(changes), bool)
    if engine.settings.timed:
        is_moved = ticks_of(changes["time"]) != ticks_of(changes["old_time"])
    if len(found):
        old = found.select(["row", "batch", "tick", "old_head", "old_tail"])
        new = found.drop_columns(["change", "row", "old_head", "old_tail"])
        new = new.filter(~is_moved[found["change"].to_numpy()])
        yield engine.amend(old.rename_columns(["row", "batch", "tick", "head", "tail"]), new)
    if moved := int(is_moved.sum()):
        were_late = moved - int(is_moved[found["change"].to_numpy()].sum())
        engine.withdraw(moved, late=were_late)
        again = changes.filter(is_moved).select(["items", "time", "id", "file_basket"])
        progress, events = engine.push(again.append_column("file_id", [[file_id] * moved]), moved)
        yield Progress(progress.batches, late=progress.late, skipped=progress.skipped), events
    yield Progress(amended=len(changes)), None


def continuing(engine: Engine, title: str, chunk: pa.Table) -> pa.Table | None:
    """As a change, the chunk's basket that goes on with an order of another file, if one does.

    One file may end in the order with which another begins. Any other id that two files share is
    refused, since it may as well be another basket.
    """
    clashes = engine.store.rows(engine.record.step("shared_ids", chunk=chunk.drop_columns("items")))
    if not clashes:
        return None
    (shared, place, is_at_the_seam), *others = clashes
    if others or not is_at_the_seam:
        raise ConflictError(
            f"The stream {engine.record.name!r} already has the basket {shared!r} from another "
            f"file, so it stopped at {title}. If these are other baskets under the same ids, use "
            "--ids-repeat."
        )
    rest = chunk.filter(chunk["file_basket"].to_numpy() == place)
    return changes_of(np.array([place]), rest.set_column(0, "items", [_no_items(1)]), rest)


def _stored(engine: Engine, file_id: int, changes: pa.Table, by_id: bool) -> pa.Table:
    """The stored baskets that the changes are about, as they are and as they will be."""
    old = engine.labels.vocabulary.pack(changes["old_items"])
    packed = engine.packed(changes.drop_columns("old_items"))
    packed = packed.append_column("old_head", old["head"]).append_column("old_tail", old["tail"])
    packed = packed.append_column("change", [np.arange(len(changes))])
    same_place = "stored.file_id = $file AND stored.file_basket = changes.file_basket"
    ways_to_find = [compose(same_place, file=file_id)]
    if by_id:
        ways_to_find.append(Sql("stored.id = old_id"))
    if engine.record.from_format1:
        same_items = "stored.head = old_head AND stored.tail = old_tail"
        ways_to_find.append(Sql(f"stored.file_id IS NULL AND {same_items}"))
    found = []
    for is_it in ways_to_find:
        step = engine.record.step("amended", changes=packed, is_it=is_it)
        found.append(engine.store.arrow(step))
        packed = packed.filter(~np.isin(packed["change"], found[-1]["change"]))
        if not len(packed):
            break
    return pa.concat_tables(found)


def _padded(chunk: pa.Table, size: int) -> pa.Table:
    """The baskets with all of the columns of `BASKET`, and then blank ones up to a `size`."""
    blank = pa.table([[None] * size, [None] * size, _no_items(size)], schema=BASKET)
    if not len(chunk):
        return blank
    filled = {name: chunk[name] for name in BASKET.names if name in chunk.column_names}
    filled["items"] = as_texts(chunk["items"])
    columns = [filled.get(name, blank[name][: len(chunk)]) for name in BASKET.names]
    return pa.concat_tables([pa.table(columns, BASKET.names).cast(BASKET), blank[len(chunk) :]])


def _no_items(size: int) -> pa.Array:
    return pa.array([[]] * size, BASKET.field("items").type)
