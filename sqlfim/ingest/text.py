"""A text file as UTF-8 blocks of whole records."""

import codecs
import io
import re
import select
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from sqlfim.errors import InputError, LimitError

BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 16 << 20
#: How long a pipe is given to follow its first bytes with more lines to judge it by.
FIRST_LINES_SECONDS = 0.25
_HEAD_BYTES = 1 << 18
#: UTF-16 that is read as UTF-8 is valid, but every other byte of its start is NUL.
_NUL_SAMPLE = 400
#: The last quote that matters is first looked for among this many bytes.
_NEARBY_BYTES = 1 << 12
_LINE_BREAK = re.compile(rb"[\r\n]")


def decoded(stream: Any, encoding: str, title: str, live: bool) -> Iterator[bytes]:
    """A stream's text as valid UTF-8 with no byte-order mark, in pieces of any size."""
    utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    decoder = codecs.getincrementaldecoder("utf-8" if utf8 else encoding)()
    pieces = _arriving(stream) if live else iter(lambda: stream.read(BLOCK_BYTES), b"")
    try:
        for index, piece in enumerate(pieces):
            if not (utf8 and piece.isascii() and not decoder.getstate()[0]):
                piece = decoder.decode(piece).encode()
            if index == 0 and piece[:_NUL_SAMPLE].count(0) > len(piece[:_NUL_SAMPLE]) // 4:
                raise UnicodeError("it is full of NUL bytes")
            yield piece.removeprefix(codecs.BOM_UTF8) if index == 0 else piece
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise InputError(
            f"{title} is not {encoding} text. Give the --encoding that it was saved in. On Windows "
            "that depends on the language: windows-1252 in the West, windows-1250 in Central "
            "Europe, windows-1251 for Cyrillic, gbk or big5 for Chinese, shift_jis for Japanese. "
            "What Excel calls Unicode is utf-16."
        ) from error


def _arriving(pipe: Any) -> Iterator[bytes]:
    read = getattr(pipe, "read1", pipe.read)
    first = read(BLOCK_BYTES)
    # The buffer is now empty, and Python aborts at exit if a thread is waiting inside stdin's.
    read = pipe.raw.read if isinstance(pipe, io.BufferedReader) else read
    deadline = time.monotonic() + FIRST_LINES_SECONDS
    with suppress(OSError):  # where a pipe cannot be polled, its first bytes must do
        while len(first) < _HEAD_BYTES and (left := deadline - time.monotonic()) > 0:
            if not (select.select([pipe], [], [], left)[0] and (more := read(BLOCK_BYTES))):
                break
            first += more
    return chain([first], iter(lambda: read(BLOCK_BYTES), b""))


class Text:
    """`head` is the first whole lines, and `blocks` reads from the top."""

    def __init__(self, title: str, pieces: Callable[[], Iterator[bytes]], live: bool) -> None:
        self.title, self.live, self._open = title, live, pieces
        self._unread: Iterator[bytes] | None = pieces()
        self._start = b""
        self.head = self.longer_head(0)

    def longer_head(self, beyond: int) -> bytes:
        """The first whole lines, with something in them after `beyond` bytes if the text has it."""
        wanted = 1 if self.live else _HEAD_BYTES
        while True:
            start = self._start
            end = _line_end(start[: beyond + _HEAD_BYTES]) or _line_end(start)
            end = end if end > beyond else _line_end(start)
            if len(start) >= beyond + wanted and start[beyond:end].strip():
                return start[:end]
            piece = next(self._unread or iter(()), None)
            if piece is None or len(start) - end > MAX_LINE_BYTES:
                return start[: beyond + MAX_LINE_BYTES]
            self._start += piece

    def pieces(self) -> Iterator[bytes]:
        unread, self._unread = self._unread, None
        return chain([self._start], unread) if unread else self._open()

    def blocks(self, separator: str | None = None, skip: int = 0) -> Iterator[bytes]:
        """The text after `skip` bytes. With a `separator`, a quoted line break ends no block."""
        rest = b""
        for piece in self.pieces():
            piece, skip = piece[skip:], max(skip - len(piece), 0)
            block, rest = _whole_records(rest, piece, separator)
            if len(rest) > MAX_LINE_BYTES:
                raise LimitError(
                    f"{self.title} has a line of over {MAX_LINE_BYTES >> 20} MB, the limit, which "
                    f"starts {rest[:40].decode(errors='replace')!r}. Is a quote left open?"
                )
            if block:
                yield block
        if rest:
            if _record_end(rest + b"\n", separator) <= len(rest):
                start = rest.splitlines()[0][:60].decode(errors="replace")
                raise InputError(f"{self.title} never closes the quote in {start!r}: close it.")
            yield rest + b"\n"


def _line_end(data: bytes) -> int:
    return data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1


def _whole_records(start: bytes, piece: bytes, separator: str | None) -> tuple[bytes, bytes]:
    """The start of a record and the piece that follows it, as whole records and what is left."""
    end = _line_end(piece)
    in_doubt = separator and (
        _may_be_in_quotes(start, len(start), separator) or _may_be_in_quotes(piece, end, separator)
    )
    if end and not in_doubt and len(start) + end <= MAX_LINE_BYTES:
        return b"".join([start, memoryview(piece)[:end]]), piece[end:]  # the only copy
    data = start + piece
    is_too_long = len(data) > MAX_LINE_BYTES and not _LINE_BREAK.search(data, 0, MAX_LINE_BYTES + 1)
    end = 0 if is_too_long else _record_end(data, separator)
    return data[:end], data[end:]


def _record_end(data: bytes, separator: str | None) -> int:
    """Where the last whole record ends. Quotes cannot just be counted: 12" has one too."""
    end = _line_end(data)
    if separator is None or not _may_be_in_quotes(data, end, separator):
        return end
    mark = re.escape(separator)
    field = rf'(?: *+"(?:[^"]++|"")*+"|(?! *"))[^{mark}\r\n]*+'
    records = re.match(rf"(?:{field}(?:{mark}{field})*+[\r\n]++)*+".encode(), data)
    return records.end() if records else 0


def _may_be_in_quotes(data: bytes, end: int, separator: str) -> bool:
    """Inside a quoted field, the last quote that is not doubled stands at the start of a field."""
    after = data.rfind(b'"', 0, end) + 1
    for start in (max(after - _NEARBY_BYTES, 0), 0):
        before, quote, _ = data[start:after].replace(b'""', b"").rpartition(b'"')
        if quote:
            padding = b"" if separator == " " else b" "
            return before.rstrip(padding)[-1:] in (b"", b"\r", b"\n", b"\t", separator.encode())
    return False
