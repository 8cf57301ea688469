"""A file's content at one moment, and its digests. A compressed file's content is what it packs."""

import io
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow as pa
from xxhash import xxh3_128

from sqlfim.errors import InputError
from sqlfim.ingest.dialect import find_separator
from sqlfim.ingest.reading import refusing
from sqlfim.ingest.sources import File, files_of

#: Only files that agree in this many first bytes are compared in full.
OPENING_BYTES = 4096
#: Files do not begin with the same lines by chance if this many differ, among this many bytes.
_DISTINCTIVE_LINES, _DISTINCTIVE_BYTES = 8, 1 << 16
#: Nor do they if fewer kinds of line come in so many different orders, taken so many at a time.
_DISTINCTIVE_ORDERS, _ORDERED_LINES = 20, 8
#: Text that starts with one of these is JSON or has remarks, whose marks separate no items.
_PREAMBLE_MARKS = (b"[", b"{", b"@", b"#", b"%")
#: Some file systems keep times only to 2 s, so a younger file can change and keep its time.
SETTLED_NS = 2 * 10**9
#: Small enough to be hashed while it is still in the processor's cache.
_PIECE_BYTES = 1 << 18


class Stamp(NamedTuple):
    """What the file system says of a file. `changed_ns` is None where it cannot be relied on."""

    inode: int | None = None
    disk_bytes: int | None = None
    changed_ns: int | None = None

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        changed = max(status.st_mtime_ns, status.st_ctime_ns)
        is_settled = time.time_ns() - changed > SETTLED_NS
        return cls(status.st_ino % 2**63, status.st_size, changed if is_settled else None)


def digest_of(content: bytes) -> str:
    return xxh3_128(content).hexdigest()


class Snapshot(File):
    """A file that ends where it was first seen to end, however it grows afterwards.

    That first pass also takes its digest, so a file that is simply loaded is not read again for it.
    """

    def __init__(self, file: File, limit: int | None = None) -> None:
        super().__init__(file.title, file.open, file.live, file.path)
        self._limit = limit
        self._digest: str | None = None
        with refusing(self.title):
            stamp = Stamp.of(file.path) if file.path else Stamp()
        # The stamp is that of the whole file, so it cannot vouch for a part.
        self.stamp = stamp if limit is None else stamp._replace(changed_ns=None)

    def content(self) -> Any:
        if self.path and Stamp.of(self.path).inode != self.stamp.inode:
            raise InputError(f"{self.title} was replaced while it was being read. Try again.")
        return _Pass(super().content(), self._limit, None if self._digest else self._measured)

    @property
    def length(self) -> int:
        if self._limit is None:
            self.digests_at([])
        return self._limit or 0

    @property
    def digest(self) -> str:
        if self._digest is None:
            self.digests_at([])
        return self._digest or ""

    @cached_property
    def opening(self) -> bytes:
        return self.part(0, OPENING_BYTES)

    @cached_property
    def separator(self) -> str | None:
        """The one that its opening suggests, if it is plain delimited text."""
        if not self._is_text or self.opening.startswith(_PREAMBLE_MARKS):
            return None
        return find_separator(self.opening.decode(errors="replace"), title="")

    def part(self, start: int, size: int) -> bytes:
        """Up to `size` bytes from `start` on."""
        pieces = self._pieces(until=start + size)
        return b"".join(piece[max(start - place, 0) :] for place, piece in pieces)

    def digests_at(self, lengths: Iterable[int]) -> dict[int, str]:
        """The digest of its beginning of each length, for those that it reaches, in one pass."""
        digests, running = {}, xxh3_128()
        wanted = sorted(set(lengths), reverse=True)
        for place, piece in self._pieces():
            while wanted and wanted[-1] <= place + len(piece):
                beginning = running.copy()
                beginning.update(piece[: wanted[-1] - place])
                digests[wanted.pop()] = beginning.hexdigest()
            if wanted:
                running.update(piece)
        return digests

    def is_distinctive(self, length: int) -> bool:
        """Whether its first bytes are such as no unrelated file would begin with."""
        lines = self.part(0, min(length, _DISTINCTIVE_BYTES)).splitlines()
        ends = range(_ORDERED_LINES, len(lines) + 1)
        orders = {tuple(lines[end - _ORDERED_LINES : end]) for end in ends}
        return len(set(lines)) >= _DISTINCTIVE_LINES or len(orders) >= _DISTINCTIVE_ORDERS

    def beginning(self, length: int) -> "Snapshot":
        """The file as it was when it had this length."""
        if self._is_text:
            return Snapshot(self, length)
        # The readers of other formats open a file for themselves, so they are given a copy.
        return Snapshot(File(self.title, partial(pa.BufferReader, self.part(0, length))))

    def whole_lines(self) -> "Snapshot":
        """The file without a last line that has no end yet, or itself if it has no such line."""
        if not self._is_text:
            return self
        end = 0
        for place, piece in self._pieces():
            if after_line := max(piece.rfind(b"\n"), piece.rfind(b"\r")) + 1:
                end = place + after_line
        return self if end == self.length else self.beginning(end)

    @property
    def _is_text(self) -> bool:
        return b"\0" not in self.opening

    def _measured(self, length: int, digest: str) -> None:
        if self._digest is None:
            self._limit, self._digest = length, digest

    def _pieces(self, until: int = 2**63) -> Iterator[tuple[int, bytes]]:
        place = 0
        with refusing(self.title), self.content() as stream:
            while place < until and (piece := stream.read(min(_PIECE_BYTES, until - place))):
                yield place, piece
                place += len(piece)


def snapshots_of(source: Any) -> list[Snapshot] | None:
    """The files that a source names, or None if it is data and names none."""
    with refusing("the source"):
        files = files_of(source, live=False)
    return None if files is None else [*map(Snapshot, files)]


class _Pass(io.RawIOBase):
    """A stream up to a `limit`. If it is read to the end, `measured` gets its length and digest."""

    def __init__(
        self, stream: Any, limit: int | None, measured: Callable[[int, str], None] | None
    ) -> None:
        self._stream, self._limit, self._measured = stream, limit, measured
        self._length, self._running = 0, xxh3_128()

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            return self.readall()
        wanted = size if self._limit is None else min(size, self._limit - self._length)
        piece: bytes = self._stream.read(wanted) if wanted else b""
        self._length += len(piece)
        if self._measured:
            self._running.update(piece)
            if size and not piece:
                self._measured(self._length, self._running.hexdigest())
        return piece

    def close(self) -> None:
        self._stream.close()
        super().close()
