"""Stops a stream at a file that repeats baskets which it retains: see `ingest.known.overlaps`."""

from collections.abc import Generator

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError
from sqlfim.ingest.known.overlaps import share_a_passage
from sqlfim.ingest.known.recognition import Sighting
from sqlfim.ingest.reading import Reading
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.store.flow import scanned
from sqlfim.store.store import Store
from sqlfim.streaming.arrivals import with_ids
from sqlfim.streaming.engine import TIMESTAMP
from sqlfim.streaming.labels import Labels
from sqlfim.streaming.record import StreamRecord

_PACKED = pa.schema(
    {
        "place": pa.int64(),
        "head": pa.uint64(),
        "tail": pa.list_(pa.int32()),
        "id": pa.string(),
        "time": TIMESTAMP,
    }
)


def refuse_an_edition(store: Store, record: StreamRecord, file: Sighting, reading: Reading) -> None:
    """Look at all of the file's baskets but those of its known beginning."""
    taken = file.known.baskets if file.known else 0
    # These labels are never saved, so the codes that they give to new items do not last.
    vocabulary = Labels(store, record).vocabulary
    with scanned(_PACKED, _packed(reading, vocabulary, taken)) as baskets:
        arriving = record.step("arriving_contents", baskets=baskets)
        repeats = share_a_passage(store, record.step("contents"), arriving)
    if repeats:
        raise ConflictError(
            f"{file.file.title} repeats baskets that the stream {record.name!r} has, as a "
            "file does that was edited or written anew, so the stream stopped there. Leave the "
            "file out. If its baskets really are new, give that file alone with --again."
        )


def _packed(
    reading: Reading, vocabulary: Vocabulary, taken: int
) -> Generator[pa.RecordBatch, None, None]:
    first = 0
    for chunk in map(with_ids, reading):
        places, packed = first + np.arange(len(chunk)), vocabulary.pack(chunk["items"])
        first += len(chunk)
        details = (
            chunk[name] if name in chunk.column_names else pa.nulls(len(chunk))
            for name in ("id", "time")
        )
        rows = pa.table([places, *packed.columns, *details], _PACKED.names).cast(_PACKED)
        yield from rows.filter(places >= taken).to_batches()
