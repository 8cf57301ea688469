"""Reads delimited text: a table under a header, or a basket a line as in FIMI's files."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial, reduce
from itertools import accumulate, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError
from sqlfim.ingest import dialect, headers, names
from sqlfim.ingest.labels import as_lists, as_text, first_bytes, one_array
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.ingest.tables import MOST_SAMPLE_ROWS, Sample, Source, column_names, sample_rows
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.text import Text
from sqlfim.packing import Array, nested
from sqlfim.store.flow import ahead, gathered, mapped

#: The column that holds the rest of each line, after the cells that options name.
REST = "\0items"
#: The first lines are judged up to this size, but never fewer of them than this.
_SAMPLE_BYTES, _FEWEST_LINES = 1 << 15, 30
#: In a table, a stray separator changes the length of no more than this share of the rows.
_STRAY_ROWS = 0.2
#: Above lines of numbers, any line that starts with one of these marks is a comment.
_COMMENTS = re.compile(rb"(?:[@#%][^\r\n]*+[\r\n]++)++")
_COMMENT = re.compile(rb"(?<![^\r\n])[@#%][^\r\n]*+\r?\n?")
_NUMBERS = re.compile(rb"(?:[-\d\s]++|(?<=\n)[@#%].*+)++")
#: Elsewhere it takes a space, as in `# Exported: 2024-01-31`, since `#tag` may be an item.
_REMARKS = re.compile(rb"(?:#(?: [^\r\n]*+)?[\r\n]++)++")
_EXCEL_SEPARATOR = re.compile(rb'"?sep=([ -~\t])"?[\r\n]+')
#: Long rows are coded this many bytes of cells at a time, so that most labels repeat among them.
CODED_BYTES = 8 << 20
_LAST_ASCII = 0x7F


def from_text(text: Text, options: ReadOptions, tally: Tally, threads: int | None) -> Source:
    reader = _Delimited(text, options, tally, threads)
    found = {"separator": reader.separator, "header": bool(reader.header)}
    headed, is_ragged = bool(reader.header), reader.is_ragged
    return Source(text.title, reader.names, reader.batches, reader.sample, headed, found, is_ragged)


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


def without_comments(block: bytes, tally: Tally) -> bytes:
    if any(mark in block for mark in b"@#%"):
        block, comments = _COMMENT.subn(b"", block)
        tally.add("comment", comments)
    return block


class _Delimited:
    """The data begins at the byte `start`, under `above` lines that are neither data nor header."""

    def __init__(self, text: Text, options: ReadOptions, tally: Tally, threads: int | None) -> None:
        self.text, self.tally, self.threads = text, tally, threads
        self.start, self.above, self.has_comments = 0, 0, False
        self.separator = options.separator or ""
        lines = self._lines_after_preamble(options)
        self.is_guessed = not self.separator
        self.separator = self.separator or dialect.find_separator("".join(lines), text.title)
        self.header: dialect.Row = []
        self.rows = self._rows_after_header(lines, options)
        if self.header and self.rows and _is_totals(self.rows[-1], set()):
            self.rows.pop()
        # R's write.table gives its row names no name, and no empty field either.
        unnamed = [""] if _has_row_names(self.header, self.rows) else []
        self.width = len(unnamed + self.header)
        widest = max(map(len, self.rows), default=0)
        self.names = column_names([*unnamed, *self.header, *[""] * (widest - self.width)])

    def _lines_after_preamble(self, options: ReadOptions) -> list[str]:
        """Pass over the skipped lines, remarks and Excel's `sep=`, and give the next lines."""
        head = self.text.head

        def after(passed: bytes, counted: bool = True) -> bytes:
            self.start += len(passed)
            self.above += len(passed.splitlines()) if counted else 0
            return self.text.longer_head(self.start)[self.start :]

        while head and (left := (options.skip or 0) - self.above) > 0:
            head = after(b"".join(head.splitlines(keepends=True)[:left]))
        if head.startswith(b"```"):
            raise InputError(f"{self.text.title} is inside a code fence: remove the ``` lines.")
        comments = _COMMENTS.match(head)
        if comments and _NUMBERS.fullmatch(head, comments.end(), comments.end() + _SAMPLE_BYTES):
            self.has_comments, head = True, after(comments[0])
        elif options.skip is None and (remarks := _remarks(head)):
            head = after(remarks)
        if told := _EXCEL_SEPARATOR.match(head):
            self.separator = self.separator or told[1].decode()
            head = after(told[0], counted=False)
        lines = head.splitlines(keepends=True)[:MOST_SAMPLE_ROWS]
        fitting = sum(size < _SAMPLE_BYTES for size in accumulate(map(len, lines)))
        lines = lines[: max(fitting + 1, _FEWEST_LINES)]
        if self.has_comments:
            lines = [line for line in lines if not _COMMENT.match(line)]
        return [line.decode(errors="replace") for line in lines]

    def _rows_after_header(self, lines: list[str], options: ReadOptions) -> list[dialect.Row]:
        """Settle the header, and give the trimmed rows under it that are not blank."""
        records = list(dialect.first_records(lines, self.separator))
        rows = [[cell.strip() for cell in row] for row, _ in records]
        places = [at for at, row in enumerate(rows) if any(row)]
        filled = [rows[at] for at in places]
        is_fimi = self.separator == " " and _NUMBERS.fullmatch("".join(lines).encode())
        if is_fimi and not options.header and options.layout in (None, "lines"):
            return filled
        at = headers.find_header(filled, options, self.text.title)
        if at is not None:
            _, end = records[places[at]]
            self.header, self.header_line = filled[at], lines[end - 1].strip().encode()
            self.start += len("".join(lines[:end]).encode())
            self.above += at
            return [row for row in filled[at + 1 :] if row != self.header]
        if options.skip is None and (title := headers.title_rows(rows, options)):
            first = self.separator.join(filter(None, filled[0]))
            raise DoubtError(
                f"{self.text.title} starts with {first!r:.60}, which may be a title.",
                {"skip": self.above + records[title - 1][1]},
                {"skip": self.above},
            )
        return filled

    @property
    def is_ragged(self) -> bool:
        if self.header:
            odd = sum(any(row[self.width :]) for row in self.rows)
        else:
            odd = len(self.rows) - max(Counter(map(len, self.rows)).values(), default=0)
        return odd > _STRAY_ROWS * len(self.rows)

    def sample(self) -> Sample:
        rows = [self.names, *self.rows[: sample_rows(len(self.names))]]
        return {name: [cell or None for cell in cells] for name, *cells in zip_longest(*rows)}

    def batches(self, plan: ReadOptions) -> Iterator[pa.Table]:
        self.tally.add("comment" if self.has_comments else "title", self.above)
        blocks = self.text.blocks(self.separator, self.start)
        if self.has_comments:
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
        separator, has_split = self.separator, False
        for block in blocks:
            if self.is_guessed and separator == " ":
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
        places = {name: self.names.index(name) for name in plan.named}
        named = {
            n: cells.take(pa.array(starts + at, mask=lengths <= at)) for n, at in places.items()
        }
        if places:
            place_in_line = np.arange(len(cells)) - np.repeat(starts, lengths)
            cells = pc.if_else(np.isin(place_in_line, list(places.values())), None, cells)
        return pa.table({**named, REST: nested(lengths, cells.dictionary_encode())})

    def _repeats_header(self, block: bytes) -> bool:
        return bool(self.header) and self.header_line in block

    def _rows(self, block: bytes, separator: str) -> list[dialect.Row]:
        """The slow and lenient way, for a block that is not clean."""
        rows = [row for row, _ in dialect.records(block.decode(), separator)]
        filled = [row for row in rows if "".join(row).strip()]
        self.tally.add("blank", len(rows) - len(filled))
        if not self._repeats_header(block):
            return filled
        data = [row for row in filled if [cell.strip("\ufeff ") for cell in row] != self.header]
        self.tally.add("header", len(filled) - len(data))
        return data

    def _table(self, plan: ReadOptions, block: bytes) -> pa.Table:
        width = self.width or len(self.names)
        columns = plan.columns(self.names[:width])
        table = self._clean_table(block, self.names[:width], columns)
        if table is None:
            rows = self._rows(block, self.separator)
            if wide := next((row for row in rows if "".join(row[width:]).strip()), None):
                raise InputError(
                    f"{self.text.title} has {width} columns, but {len(wide)} fields in the row "
                    f"{self.separator.join(wide)!r:.80}. Quote the field that holds a separator, "
                    "or use --layout lines."
                )
            self.tally.add("short", sum(len(row) < width for row in rows))
            cells = {name: rest for name, *rest in zip_longest(self.names, *rows, fillvalue="")}
            table = pa.table({name: pa.array(cells[name], pa.string()) for name in columns})
        return table

    def _clean_table(self, block: bytes, header: list[str], columns: list[str]) -> pa.Table | None:
        """The fast way, or None if the block needs the lenient one."""
        from pyarrow import csv

        quoted, mark = b'"' in block, self.separator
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
        data = last.rstrip(f"\r\n\t {self.separator}".encode())
        cut = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        row, _ = next(dialect.records(data[cut:].decode(), self.separator), ([], 0))
        labelled = plan.item if plan.layout in ("long", "list") else ()
        if self.header and _is_totals(row, set(map(self.names.index, labelled))):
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


def _is_totals(row: dialect.Row, item_places: set[int]) -> bool:
    """The word Total outside the columns of items, and nothing else but numbers."""
    words = [(at, cell) for at, cell in enumerate(row) if names.is_word(cell)]
    return len(words) == 1 and words[0][0] not in item_places and names.is_total(words[0][1])


def _remarks(head: bytes) -> bytes:
    """The `# ` lines at the top. The last may be a header, as `# of items,product` is."""
    found = _REMARKS.match(head)
    if not found:
        return b""
    *others, last = found[0].splitlines(keepends=True)
    first = head[found.end() :].partition(b"\n")[0]
    marks = dialect.SEPARATORS.encode()
    is_header = any(last.count(mark) == first.count(mark) > 0 for mark in marks)
    return b"".join(others) if is_header else found[0]


def _has_row_names(header: dialect.Row, rows: list[dialect.Row]) -> bool:
    are_one_longer = all(len(row) == len(header) + 1 and row[-1] for row in rows)
    return len(header) > 1 and are_one_longer and len({row[0] for row in rows}) == len(rows) > 2
