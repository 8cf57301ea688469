"""Reads delimited text: a table under a header, or a basket a line as in FIMI's files."""

import re
from collections.abc import Iterator
from functools import partial, reduce
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError
from sqlfim.ingest import dialect
from sqlfim.ingest.labels import as_lists, as_text, first_bytes, one_array
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.ingest.tables import Source
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.text import Text
from sqlfim.ingest.top import Top, is_totals, without_comments
from sqlfim.packing import Array, nested
from sqlfim.store.flow import ahead, gathered, mapped

#: The column that holds the rest of each line, after the cells that options name.
REST = "\0items"
#: Long rows are coded this many bytes of cells at a time, so that most labels repeat among them.
CODED_BYTES = 8 << 20
_LAST_ASCII = 0x7F


def from_text(text: Text, options: ReadOptions, tally: Tally, threads: int | None) -> Source:
    top = Top(text, options)
    batches, headed = _Reader(top, tally, threads).batches, bool(top.header)
    found = {"separator": top.separator, "header": headed}
    return Source(text.title, top.names, batches, top.sample, headed, found, top.is_ragged)


def split_lines(block: bytes, separator: str, tally: Tally) -> pa.Array:
    """The cells of each line that has any, in a block of whole lines without quotes."""
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = pc.split_pattern(pa.array([block]).view(pa.string()), "\n").values[:-1]
    lines = pc.ascii_rtrim(lines, f" \t{separator}")
    filled = pc.binary_length(lines).cast(pa.bool_())
    tally.add("blank", filled.false_count)
    lines = lines.filter(filled) if filled.false_count else lines
    if separator == " ":
        return pc.ascii_split_whitespace(pc.ascii_ltrim_whitespace(lines))
    return pc.split_pattern(lines, separator)


class _Reader:
    """Parses the blocks under a text's top."""

    def __init__(self, top: Top, tally: Tally, threads: int | None) -> None:
        self.top, self.text, self.tally, self.threads = top, top.text, tally, threads

    def batches(self, plan: ReadOptions) -> Iterator[pa.Table]:
        self.tally.add("comment" if self.top.has_comments else "title", self.top.above)
        blocks = self.text.blocks(self.top.separator, self.top.start)
        if self.top.has_comments:
            blocks = filter(None, (without_comments(block, self.tally) for block in blocks))
        if plan.layout == "lines" and not plan.item:
            return mapped(partial(self._lines, plan), self._watched(blocks), self.threads)
        if not self.text.live:
            blocks = self._without_totals(blocks, plan)
        tables = mapped(partial(self._table, plan), blocks, self.threads)
        if plan.layout != "long" or self.text.live:
            return tables
        return ahead(map(partial(_coded, plan), gathered(tables, CODED_BYTES)), self.threads)

    def _watched(self, blocks: Iterator[bytes]) -> Iterator[tuple[bytes, str]]:
        """Each block with its separator, which first lines of one word each leave open."""
        separator, has_split = self.top.separator, False
        for block in blocks:
            if self.top.is_guessed and separator == " ":
                if mark := next((mark for mark in ",;|" if mark.encode() in block), None):
                    if has_split:
                        raise DoubtError(
                            f"{self.text.title} has spaces in its first lines, and later {mark!r}.",
                            {"separator": mark},
                            {"separator": " "},
                        )
                    separator = mark
                has_split = has_split or bool(re.search(rb"\S[ \t]+\S", block))
            yield block, separator

    def _lines(self, plan: ReadOptions, piece: tuple[bytes, str]) -> pa.Table:
        block, separator = piece
        if b'"' in block or self._repeats_header(block):
            lists = as_lists(self._rows(block, separator)).cast(pa.list_(pa.string()))
        else:
            lists = split_lines(block, separator, self.tally)
        offsets, cells = lists.offsets.to_numpy(), lists.values
        starts, lengths = offsets[:-1], np.diff(offsets)
        places = {name: self.top.names.index(name) for name in plan.named}
        named = {
            n: cells.take(pa.array(starts + at, mask=lengths <= at)) for n, at in places.items()
        }
        if places:
            place_in_line = np.arange(len(cells)) - np.repeat(starts, lengths)
            cells = pc.if_else(np.isin(place_in_line, list(places.values())), None, cells)
        return pa.table({**named, REST: nested(lengths, cells.dictionary_encode())})

    def _repeats_header(self, block: bytes) -> bool:
        return bool(self.top.header) and self.top.header_line in block

    def _rows(self, block: bytes, separator: str) -> list[dialect.Row]:
        """The slow and lenient way, for a block that is not clean."""
        rows = [row for row, _ in dialect.records(block.decode(), separator)]
        filled = [row for row in rows if "".join(row).strip()]
        self.tally.add("blank", len(rows) - len(filled))
        if not self._repeats_header(block):
            return filled
        data = [row for row in filled if [cell.strip("\ufeff ") for cell in row] != self.top.header]
        self.tally.add("header", len(filled) - len(data))
        return data

    def _table(self, plan: ReadOptions, block: bytes) -> pa.Table:
        width = self.top.width or len(self.top.names)
        columns = plan.columns(self.top.names[:width])
        table = self._clean_table(block, self.top.names[:width], columns)
        if table is None:
            rows = self._rows(block, self.top.separator)
            if wide := next((row for row in rows if "".join(row[width:]).strip()), None):
                raise InputError(
                    f"{self.text.title} has {width} columns, but {len(wide)} fields in the row "
                    f"{self.top.separator.join(wide)!r:.80}. Quote the field that holds a "
                    "separator, or use --layout lines."
                )
            self.tally.add("short", sum(len(row) < width for row in rows))
            cells = {name: rest for name, *rest in zip_longest(self.top.names, *rows, fillvalue="")}
            table = pa.table({name: pa.array(cells[name], pa.string()) for name in columns})
        return table

    def _clean_table(self, block: bytes, header: list[str], columns: list[str]) -> pa.Table | None:
        """The fast way, or None if the block needs the lenient one."""
        from pyarrow import csv

        quoted, mark = b'"' in block, self.top.separator
        padded = quoted and _pads_a_quote(block, mark)
        if mark == " " or padded:
            return None

        def parse(wanted: list[str]) -> pa.Table:
            return csv.read_csv(
                pa.py_buffer(block),
                csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=header),
                csv.ParseOptions(
                    delimiter=mark, quote_char=quoted and '"', ignore_empty_lines=False
                ),
                csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(wanted, pa.string()),
                    include_columns=wanted,
                ),
            )

        try:
            table = parse(columns)
        except (pa.ArrowInvalid, pa.ArrowKeyError):
            return None
        initials = first_bytes(one_array(table.column(0)))
        if _may_hold_name(initials, columns[0]) and self._repeats_header(block):
            return None
        # A row of bare separators starts with an empty cell, so only such rows are looked at.
        suspects = np.flatnonzero(initials <= ord(" "))
        if not len(suspects):
            return table
        cells = table if len(columns) == len(header) else parse(header)
        cells = cells.take(suspects)
        blank = reduce(pc.and_, (as_text(column).is_null() for column in cells.columns))
        self.tally.add("blank", blank.true_count)
        kept = np.ones(len(table), bool)
        kept[suspects[blank.to_numpy(False)]] = False
        return table.filter(kept)

    def _without_totals(self, blocks: Iterator[bytes], plan: ReadOptions) -> Iterator[bytes]:
        last = next(blocks, b"")
        for block in blocks:
            yield last
            last = block
        data = last.rstrip(f"\r\n\t {self.top.separator}".encode())
        cut = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        row, _ = next(dialect.records(data[cut:].decode(), self.top.separator), ([], 0))
        labelled = plan.item if plan.layout in ("long", "list") else ()
        if self.top.header and is_totals(row, set(map(self.top.names.index, labelled))):
            self.tally.add("totals")
            last = last[:cut] + last[len(data) :].partition(b"\n")[2]
        if last:
            yield last


def _coded(plan: ReadOptions, rows: pa.Table) -> pa.Table:
    """With dictionaries, but for the ids and kept columns, which are read only once a basket."""
    plain = {*plan.basket, *plan.kept}
    columns = {
        name: one_array(rows[name] if name in plain else rows[name].dictionary_encode())
        for name in rows.column_names
    }
    return pa.table(columns)


def _may_hold_name(initials: Array, name: str) -> bool:
    """Whether a cell starts as its column's name does, or as padding or a byte-order mark does."""
    is_odd = (initials <= ord(" ")) | (initials > _LAST_ASCII)
    return bool(is_odd.any()) or name.encode()[0] in initials


def _pads_a_quote(block: bytes, separator: str) -> bool:
    """Whether a space stands before an opening quote, which Arrow would take for plain text."""
    # Python is slow to search for bytes as common as these, so NumPy looks first, a pair at a time.
    pairs = (np.frombuffer(block, "<u2", (len(block) - at) // 2, at) for at in (0, 1))
    if not any(int.from_bytes(b' "', "little") in each for each in pairs):
        return False
    return f'{separator} "'.encode() in block or block.startswith(b' "')
