"""Where a stream stands, in words."""

from sqlfim.store.store import Store
from sqlfim.streaming.history import History
from sqlfim.streaming.record import StreamRecord
from sqlfim.words import percent, plural


def summary(store: Store, record: StreamRecord) -> str:
    past = History(store, record)
    settings = past.settings
    found = plural(len(record.select(store, "stream_answers")), "itemset")
    lines = [
        f"Stream {record.name!r}: {found} at {percent(float(settings.min_support))} or more, "
        f"after {plural(record.baskets, 'basket')} in {plural(record.batches, 'batch')}."
    ]
    if record.late:
        lines.append(
            f"Not counted: {plural(record.late, 'basket')} that came older than the window, or "
            "without a time."
        )
    if (ahead := past.ahead()).baskets:
        lines.append(
            f"Not counted yet: {plural(ahead.baskets, 'basket')} far ahead of the window, from "
            f"{ahead.since}. The window moves there only if the next baskets are there too."
        )
    if record.skipped_batches:
        lines.append(
            f"Itemsets were skipped after {plural(record.skipped_batches, 'batch')}"
            f"{', the last among them' if record.skipped else ''}: there were more than "
            f"{settings.max_itemsets:,}. Their baskets are in the stream. Raise "
            "--max-itemsets, or start a stream with a higher --min-support or a --max-size."
        )
    if settings.span is None:
        lines.append(f"Supports are estimates, each over its own {settings.window} window.")
    elif not record.skipped:
        held = plural(past.extent().baskets or 0, "basket")
        lines.append(f"The answer is exact for the {held} in the window of {settings.window}.")
    return "\n".join(lines)
