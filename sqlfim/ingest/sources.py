"""Finds what a user points at, and opens each file in its format."""

import glob
import io
import mmap
import os
import re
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
from sqlfim.ingest import miners, text
from sqlfim.ingest.delimited import from_text
from sqlfim.ingest.inference import worked_out
from sqlfim.ingest.json_text import from_json, is_json
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.ingest.tables import Source, from_parquet, from_tables
from sqlfim.ingest.tally import Tally
from sqlfim.store.files import is_database

#: A file's format is told by its first bytes, and not by its name.
_MAGIC_BYTES = 10
_CODECS = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd"),
}
_PARQUET, _ARROW_FILE, _ARROW_STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
#: A scheme has two letters or more, since `C:` is a drive.
_URL = re.compile(r"[a-zA-Z][\w+.-]+:(//|\w+:)")


@dataclass(frozen=True)
class File:
    """A file to read. `open` starts at its top each time, unless it is a `live` pipe."""

    title: str
    open: Callable[[], Any]
    live: bool = False
    path: Path | None = None

    def content(self) -> Any:
        """The file from its top, unpacked if it is compressed. Text is read only through this."""
        stream = self.open()
        if self.live:
            return stream
        magic = stream.read(_MAGIC_BYTES)
        stream.seek(0)
        codec = next((name for name, start in _CODECS.items() if start.match(magic)), None)
        return pa.CompressedInputStream(stream, codec) if codec else stream


def files_of(source: Any, live: bool) -> list[File] | None:
    """The files that a source names, or None if it is data and names none."""
    parts = source if isinstance(source, list | tuple) and source else [source]
    if all(isinstance(part, File) for part in parts):
        return list(parts)
    if not all(isinstance(part, str | os.PathLike) or hasattr(part, "readline") for part in parts):
        return None
    files: dict[object, File] = {}
    for part in parts:
        if part == "-":
            files[part] = _pipe("standard input", sys.stdin.buffer, live)
        elif hasattr(part, "readline"):
            files[part] = _pipe("the input", part, live)
        else:
            for path in _paths(part):
                if path.is_file():
                    real = path.resolve()
                    files[real] = File(str(path), partial(pa.OSFile, str(real)), path=real)
                else:
                    files[path] = _pipe(str(path), path.open("rb"), live)
    return list(files.values())


def open_file(file: File, options: ReadOptions, tally: Tally, threads: int | None) -> Source:
    magic = b""
    if not file.live:
        with file.open() as stream:
            magic = stream.read(_MAGIC_BYTES)
    if magic.startswith(_PARQUET):
        return from_parquet(file.title, file.open)
    if magic.startswith((_ARROW_FILE, _ARROW_STREAM)):
        tables = partial(_arrow_tables, file, is_stream=magic.startswith(_ARROW_STREAM))
        return from_tables(file.title, tables(), tables)
    if magic.startswith(_WORKBOOKS):
        try:
            sheet = _sheet_as_csv(file, options)
        except DoubtError as doubt:
            opened = partial(open_file, file, tally=Tally(), threads=1)
            raise worked_out(doubt, options, opened) from None
        options = replace(options, separator=",", encoding="utf-8")
        file = File(file.title, lambda: io.BytesIO(sheet))

    def pieces() -> Iterator[bytes]:
        with file.content() as plain:
            yield from text.decoded(plain, options.encoding, file.title, file.live)

    content = text.Text(file.title, pieces, file.live)
    own_format = from_json if is_json(content, options) else miners.reader_for(content, options)

    def reader(options: ReadOptions) -> Source:
        return (own_format or from_text)(content, options, tally, 1 if file.live else threads)

    try:
        return reader(options)
    except DoubtError as doubt:
        raise worked_out(doubt, options, reader) from None


def _paths(source: str | os.PathLike[str]) -> list[Path]:
    """A file, the files in a folder, or those that match a glob. No database is among them."""
    path = Path(source).expanduser()
    if os.path.isdir(path):  # noqa: PTH112  (Path's own tests raise on a name that is too long)
        found, missing = _files_in(path), f"There is no file in {path}."
    elif os.path.exists(path):  # noqa: PTH110
        if _is_duckdbs(path):
            raise InputError(f"{path} is a DuckDB database: choose its rows with --query.")
        return [path]
    else:
        matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
        found = [match for match in map(Path, matches) if match.is_file()]
        missing = f"There is no file {path}."
    if _URL.match(str(source)):  # it is not repeated, since it may hold a password anywhere
        missing = "A source that is a URL stands alone, and is like postgresql://user@host/shop."
    if not (found := [file for file in found if not _is_duckdbs(file)]):
        raise InputError(missing)
    return found


def _files_in(folder: Path) -> list[Path]:
    """At any depth, but for hidden files and markers such as Spark's `_SUCCESS`."""
    inside = sorted(part for part in folder.iterdir() if not part.name.startswith((".", "_")))
    return [file for part in inside for file in (_files_in(part) if part.is_dir() else [part])]


def _is_duckdbs(path: Path) -> bool:
    """Whether it is a database, its log or a file that it has spilled. None may be opened."""
    owners = [path]
    if path.suffix == ".wal":
        owners.append(path.with_suffix(""))
    if path.parent.suffix == ".tmp":
        owners.append(path.parent.with_suffix(""))
    return any(owner.is_file() and is_database(owner) for owner in owners)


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


def _arrow_tables(file: File, is_stream: bool) -> Iterator[pa.Table]:
    if is_stream:
        return map(pa.table, pa.ipc.open_stream(file.open()))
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
