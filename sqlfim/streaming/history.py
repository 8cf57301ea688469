"""Questions about a stream's past, answered from the baskets that it retains."""

from fractions import Fraction

import numpy as np
import pyarrow as pa

from sqlfim.errors import LimitError
from sqlfim.mining.counter import count
from sqlfim.store.steps import Sql, number, step
from sqlfim.streaming.engine import Engine
from sqlfim.streaming.events import spelled
from sqlfim.streaming.record import FIRST_TICK

PERIODS = 60
#: Without a fixed window, "now" is as many baskets as give this count at the threshold.
LATELY_COUNT = 100


def supports_over_time(engine: Engine, top: int) -> Sql:
    """(batch, items, support) of the most frequent itemsets, in each of up to 60 periods."""
    store, record, tracked = engine.store, engine.record, engine.tracked
    members = store.arrow(record.step("answer"))["member"].to_numpy()[:top]
    chosen = np.isin(np.arange(len(tracked)), members)
    family = tracked.closure(chosen)
    codes = tracked.codes.filter(family)
    retained = record.between(FIRST_TICK)
    periods = step("streaming/periods", baskets=retained, periods=PERIODS, last=record.batches)
    with store.scratch(periods) as baskets:
        sizes = store.arrow(step("streaming/period_sizes", periods=baskets))
        counted = count(store, baskets, codes, PERIODS)
    items = spelled(codes, engine.vocabulary.labels)
    listed = pa.table({"member": np.arange(len(codes)), "items": items}).filter(chosen[family])
    return step("streaming/history", sizes=sizes, chosen=listed, counted=counted)


def trends(engine: Engine, rare: Fraction) -> Sql:
    """What is frequent now but was `rare` in the retained baskets before, and the reverse.

    It adds to what the engine tracks, so the engine is of no further use.
    """
    store, record, tracked, window = engine.store, engine.record, engine.tracked, engine.window
    span = engine.settings.span
    cut = record.clock - (span.ticks if span else round(LATELY_COUNT / window.support))
    earlier, now = record.between(FIRST_TICK, cut), record.between(cut)
    before, lately = (store.value(step("store/count", rows=rows)) for rows in (earlier, now))
    found = window.mine(earlier, np.array([before]), window.min_counts(np.array([before])))
    if record.skipped or found.skipped.any():
        raise LimitError(
            f"There are more than {found.limit:,} itemsets: raise the stream's --max-itemsets."
        )
    answer = store.arrow(record.step("answer"))
    tracked.vectors = {"now": np.full(len(tracked), np.nan)}
    tracked.vectors["now"][answer["member"].to_numpy()] = answer["support"].to_numpy()
    places = tracked.renew(tracked.closure(tracked["now"] > 0), found.itemsets["codes"])

    supports, earlier_supports = tracked["now"], np.full(len(tracked), np.nan)
    earlier_supports[places] = found.itemsets["count"].to_numpy() / max(before, 1)
    frequent, was_frequent = supports > 0, earlier_supports > 0
    for vector, rows, total, unknown in (
        (supports, now, lately, was_frequent & ~frequent),
        (earlier_supports, earlier, before, frequent & ~was_frequent),
    ):
        if total and unknown.any():
            vector[unknown] = next(window.count_some(rows, 1, unknown)) / total
    compared = {
        "items": spelled(tracked.codes, engine.vocabulary.labels),
        "frequent": frequent,
        "support": pa.array(supports, from_pandas=True),
        "earlier_support": pa.array(earlier_supports, from_pandas=True),
    }
    return step("streaming/trends", compared=pa.table(compared), rare=number(float(rare)))
