"""Judges the top of delimited text: what stands above the data, its separator and its header."""

import re
from collections import Counter
from itertools import accumulate, zip_longest

from sqlfim.errors import InputError
from sqlfim.ingest import dialect, headers, names
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.ingest.tables import MOST_SAMPLE_ROWS, Sample, column_names, sample_rows
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.text import Text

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


class Top:
    """The data begins at the byte `start`, under `above` lines that are neither data nor header."""

    def __init__(self, text: Text, options: ReadOptions) -> None:
        self.text = text
        self.start, self.above, self.has_comments = 0, 0, False
        self.separator = options.separator or ""
        lines = self._lines_after_preamble(options)
        self.is_guessed = not self.separator
        self.separator = self.separator or dialect.find_separator("".join(lines), text.title)
        self.header: dialect.Row = []
        self.rows = self._rows_after_header(lines, options)
        if self.header and self.rows and is_totals(self.rows[-1], set()):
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


def without_comments(block: bytes, tally: Tally) -> bytes:
    if any(mark in block for mark in b"@#%"):
        block, comments = _COMMENT.subn(b"", block)
        tally.add("comment", comments)
    return block


def is_totals(row: dialect.Row, item_places: set[int]) -> bool:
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
