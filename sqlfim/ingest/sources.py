"""Finds what a user points at, and opens each file in its format."""

import glob
import hashlib
import io
import mmap
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa

from sqlfim.errors import InputError
from sqlfim.ingest import text
from sqlfim.ingest.delimited import from_text
from sqlfim.ingest.json_text import from_json, is_json
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.ingest.tables import Source, from_parquet, from_tables
from sqlfim.ingest.tally import Tally

_CODECS = {b"\x1f\x8b": "gzip", b"BZh9": "bz2", b"\x28\xb5\x2f\xfd": "zstd"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FINGERPRINT_BYTES = 1 << 20


@dataclass(frozen=True)
class File:
    """A file to read. `open` starts at its top each time, unless it is a `live` pipe."""

    title: str
    open: Callable[[], Any]
    live: bool = False
    path: Path | None = None

    @property
    def size(self) -> int:
        with self.open() as file:
            return int(file.size())

    def fingerprint(self, size: int) -> str:
        """A digest of both ends of its first `size` bytes."""
        with self.open() as file:
            start = file.read(span := min(size, _FINGERPRINT_BYTES))
            file.seek(size - span)
            return hashlib.sha256(start + file.read(span)).hexdigest()[:32]


def files_of(source: Any, live: bool) -> list[File] | None:
    """The files that a source names, or None if it is data and names none."""
    parts = source if isinstance(source, list | tuple) and source else [source]
    if not all(isinstance(part, str | os.PathLike) or hasattr(part, "readline") for part in parts):
        return None
    files: dict[object, File] = {}
    for part in parts:
        if part == "-":
            files[part] = _pipe("standard input", sys.stdin.buffer, live)
        elif hasattr(part, "readline"):
            files[part] = _pipe("the input", part, live)
        else:
            for path in _paths(Path(part).expanduser()):
                if path.is_file():
                    real = path.resolve()
                    files[real] = File(str(path), partial(pa.OSFile, str(real)), path=real)
                else:
                    files[path] = _pipe(str(path), path.open("rb"), live)
    return list(files.values())


def stored_files(source: Any) -> list[Path]:
    """The files that a source names, or none unless it is made of ordinary files alone."""
    parts = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(part, str | os.PathLike) and part != "-" for part in parts):
        return []
    paths = [path for part in parts for path in _paths(Path(part).expanduser())]
    return list(dict.fromkeys(map(Path.resolve, paths))) if all(map(Path.is_file, paths)) else []


def open_file(file: File, options: ReadOptions, tally: Tally, threads: int | None) -> Source:
    magic = b""
    if not file.live:
        with file.open() as stream:
            magic = stream.read(6)
    if magic.startswith(b"PAR1"):
        return from_parquet(file.title, file.open)
    if magic == b"ARROW1":
        return from_tables(file.title, _arrow_tables(file), partial(_arrow_tables, file))
    if magic.startswith(_WORKBOOKS):
        sheet = _sheet_as_csv(file, options)
        options = replace(options, separator=",", encoding="utf-8")
        file, magic = replace(file, open=lambda: io.BytesIO(sheet)), b""
    codec = next((name for start, name in _CODECS.items() if magic.startswith(start)), None)

    def pieces() -> Iterator[bytes]:
        with file.open() as stream:
            plain = pa.CompressedInputStream(stream, codec) if codec else stream
            yield from text.decoded(plain, options.encoding, file.title, file.live)

    content = text.Text(file.title, pieces, file.live)
    reader = from_json if is_json(content, options) else from_text
    return reader(content, options, tally, 1 if file.live else threads)


def _paths(path: Path) -> list[Path]:
    if path.is_dir():
        inside = (part for part in path.iterdir() if not part.name.startswith((".", "_")))
        found = [file for part in sorted(inside) for file in _paths(part)]
    elif os.path.exists(path):  # noqa: PTH110  (Path.exists raises on a name that is too long)
        found = [path]
    else:
        matches = glob.glob(str(path), recursive=True)  # noqa: PTH207
        found = [match for match in map(Path, sorted(matches)) if match.is_file()]
    if not found:
        raise InputError(f"There is no file {'in ' * os.path.isdir(path)}{path}.")  # noqa: PTH112
    return found


def _pipe(title: str, stream: Any, live: bool) -> File:
    """A stream that can be read once: as it arrives, or else from a copy."""
    if isinstance(stream, io.TextIOBase):
        stream = getattr(stream, "buffer", None) or io.BytesIO(stream.read().encode())
    if live and not stream.seekable():
        return File(title, lambda: stream, live=True)
    copy = TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    with copy:
        copy.flush()
        data = mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) if copy.tell() else b""
    return File(title, lambda: pa.BufferReader(data))


def _arrow_tables(file: File) -> Iterator[pa.Table]:
    reader = pa.ipc.open_file(file.open())
    return (pa.table(reader.get_batch(index)) for index in range(reader.num_record_batches))


def _sheet_as_csv(file: File, options: ReadOptions) -> bytes:
    """A sheet has titles, totals and untyped cells as an export has, so it is read as one."""
    import fastexcel
    from pyarrow import csv

    try:
        with file.open() as stream:
            book = fastexcel.read_excel(stream.read())
        names = [name for name in book.sheet_names if options.sheet in (None, name)]
        sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
    except fastexcel.FastExcelError as error:
        raise InputError(f"{file.title} is no workbook. If it is a zip, unpack it.") from error
    filled = [sheet for sheet in sheets if sheet.height and sheet.width]
    if len(filled) > 1 or not names:
        cause = "several sheets" if names else f"no sheet {options.sheet!r}"
        choices = [sheet.name for sheet in filled] or book.sheet_names
        raise DoubtError(f"{file.title} has {cause}.", *({"sheet": name} for name in choices))
    written = io.BytesIO()
    if filled:
        csv.write_csv(filled[0].to_arrow(), written, csv.WriteOptions(include_header=False))
    return written.getvalue()
