"""The files that a dataset of format 1 knows: by a name, a size, and a digest of both ends."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlfim.ingest.known.ledger import Known
from sqlfim.ingest.known.recognition import Sighting
from sqlfim.ingest.known.snapshots import Snapshot

_END_BYTES = 1 << 20
_Entry = dict[str, Any]


def recognize_old(sightings: Sequence[Sighting], entries: Sequence[_Entry]) -> list[_Entry]:
    """Complete the sightings of files that the ledger lacks. Gives the entries that met none."""
    met = []
    for each in sightings:
        if each.known or each.covered:
            continue
        entry = next((old for old in entries if _is_same(each.file, old)), None)
        if entry:
            each.known, each.unchanged = Known(bytes=each.file.length), True
        elif begun := [old for old in entries if _has_grown(each.file, old)]:
            entry = max(begun, key=lambda old: old["size"])
            each.known = Known(bytes=entry["size"])
        met.append(entry)
    return [entry for entry in entries if entry not in met]


def _is_same(file: Snapshot, entry: _Entry) -> bool:
    """The digest is of the bytes on the disk, and either side may be the compressed one."""
    size = entry["size"]
    if size and size == file.stamp.disk_bytes:
        with file.open() as stream:
            start = stream.read(span := min(size, _END_BYTES))
            stream.seek(size - span)
            return bool(_digest(start, stream.read(span)) == entry["digest"])
    return size == file.length and _begins_with(file, entry)


def _has_grown(file: Snapshot, entry: _Entry) -> bool:
    """It has its own name still, or one such as a log is given when it is rotated."""
    is_named_so = Path(file.title).name.startswith(Path(entry["name"]).stem)
    return is_named_so and entry["size"] < file.length and _begins_with(file, entry)


def _begins_with(file: Snapshot, entry: _Entry) -> bool:
    size, span = entry["size"], min(entry["size"], _END_BYTES)
    ends = file.part(0, span), file.part(size - span, span)
    return bool(size and _digest(*ends) == entry["digest"])


def _digest(start: bytes, end: bytes) -> str:
    return hashlib.sha256(start + end).hexdigest()[:32]
