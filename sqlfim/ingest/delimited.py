"""Reads delimited text: a table under a header, or a basket a line as in FIMI and SPMF files."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial, reduce
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError
from sqlfim.ingest import dialect, names
from sqlfim.ingest.labels import as_lists, as_text, first_bytes, one_array
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.ingest.tables import Sample, Source, column_names, sample_rows
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.text import Text
from sqlfim.packing import nested
from sqlfim.store.flow import mapped

#: The column that holds the rest of each line, after the cells that options name.
REST = "\0items"
_COMMENTS = re.compile(rb"(?:[@#%][^\r\n]*+[\r\n]++)*+")
#: Such as `# Exported: 2024-01-31`, but not `#tag` or the header `# of items,product`.
_REMARKS = re.compile(rb"(?:# [^,;\t|\r\n]*+[\r\n]++)+")
_SAMPLE_BYTES = 1 << 15
_CODED = pa.dictionary(pa.int32(), pa.string())
_Kinds = dict[str, pa.DataType]


def from_text(text: Text, options: ReadOptions, tally: Tally, threads: int | None) -> Source:
    reader = _Delimited(text, options, tally, threads)
    found = {"separator": reader.separator, "header": bool(reader.header)}
    return Source(
        text.title, reader.names, reader.batches, reader.sample, bool(reader.header), found
    )


class _Delimited:
    def __init__(self, text: Text, options: ReadOptions, tally: Tally, threads: int | None) -> None:
        self.text, self.tally, self.threads = text, tally, threads
        self.start, self.above = 0, 0
        self.separator = options.separator or ""
        self.item_names: dict[str, str] | None = None
        lines = self._preamble(options)
        head = b"".join(lines).decode(errors="replace")
        self.guessed = not self.separator
        self.separator = self.separator or dialect.find_separator(head, text.title)

        records = list(dialect.records(head, self.separator, 500))
        rows = [[cell.strip() for cell in row] for row, _ in records]
        filled = [at for at, row in enumerate(rows) if any(row)]
        numbers = self.item_names is not None or (self.separator == " " and _all_numbers(head))
        plain = numbers and not options.header and options.layout in (None, "lines")
        at = None if plain else dialect.find_header([rows[at] for at in filled], options)
        self.header = [] if at is None else rows[filled[at]]
        if at is not None:
            used = records[filled[at]][1]
            self.header_line = lines[used - 1].strip()
            self.start += sum(map(len, lines[:used]))
            self.above += at
            filled = filled[at + 1 :]
        elif options.skip is None and (title := dialect.title_lines(rows)):
            first = self.separator.join(filter(None, rows[filled[0]]))
            raise DoubtError(
                f"{text.title} starts with {first!r:.60}, which may be a title.",
                {"skip": records[title - 1][1]},
                {"skip": 0},
            )
        self.rows = [rows[at] for at in filled if rows[at] != self.header]
        if self.header and self.rows and _is_totals(self.rows[-1], set()):
            self.rows.pop()
        width = max(map(len, self.rows), default=0)
        self.names = column_names([*self.header, *[""] * (width - len(self.header))])

    def _preamble(self, options: ReadOptions) -> list[bytes]:
        """Pass the skipped lines, Excel's `sep=` and SPMF's comments. Give the lines after them."""
        head = self.text.head

        def advance(size: int) -> bytes:
            self.start += size
            return self.text.longer_head(self.start)[self.start :]

        while self.above < (options.skip or 0) and head:
            skipped = head.splitlines(keepends=True)[: (options.skip or 0) - self.above]
            self.above += len(skipped)
            head = advance(sum(map(len, skipped)))
        if head.startswith(b"```"):
            raise InputError(f"{self.text.title} is inside a code fence: remove the ``` lines.")
        if options.skip is None and (remarks := _REMARKS.match(head)):
            self.above += len(remarks[0].splitlines())
            head = advance(remarks.end())
        if told := re.match(rb'"?sep=([ -~\t])"?[\r\n]+', head):
            self.separator = self.separator or told[1].decode()
            head = advance(told.end())
        start, comments, body = self.start, b"", head
        while (found := _COMMENTS.match(body)) and found.end():
            if found.end() == len(body) and not body.startswith(b"@"):
                break
            comments += found[0]
            body = advance(found.end())
        if comments and body and _all_numbers(body[:_SAMPLE_BYTES].decode(errors="replace")):
            self.item_names, self.separator, head = _item_names(comments), " ", body
            self.above += len(comments.splitlines())
        else:
            self.start = start
        lines = head.splitlines(keepends=True)
        sizes = np.cumsum([len(line) for line in lines[:500]])
        return lines[: max(int(np.searchsorted(sizes, _SAMPLE_BYTES)) + 1, 30)]

    def sample(self) -> Sample:
        rows = [self.names, *self.rows[: sample_rows(len(self.names))]]
        return {name: [cell or None for cell in cells] for name, *cells in zip_longest(*rows)}

    def batches(self, plan: ReadOptions) -> Iterator[pa.Table]:
        self.tally.add("title" if self.item_names is None else "comment", self.above)
        blocks = self.text.blocks(self.separator, self.start)
        if plan.layout == "lines" and not plan.item:
            return mapped(partial(self._lines, plan), self._watched(blocks), self.threads)
        if not self.text.live:
            blocks = self._without_totals(blocks, plan)
        return mapped(partial(self._table, plan), blocks, self.threads)

    def _watched(self, blocks: Iterator[bytes]) -> Iterator[tuple[bytes, str]]:
        """Each block with its separator, which first lines of one word each leave open."""
        separator, split = self.separator, False
        for block in blocks:
            if self.guessed and separator == " ":
                if mark := next((mark for mark in ",;|" if mark.encode() in block), None):
                    if split:
                        raise DoubtError(
                            f"{self.text.title} has spaces in its first lines, and later {mark!r}.",
                            {"separator": mark},
                            {"separator": " "},
                        )
                    separator = mark
                split = split or bool(re.search(rb"\S[ \t]+\S", block))
            yield block, separator

    def _lines(self, plan: ReadOptions, piece: tuple[bytes, str]) -> pa.Table:
        block, separator = piece
        if self.item_names is not None and any(mark in block for mark in b"@#%"):
            block, comments = re.subn(rb"(?m)^[@#%].*\n", b"", block)
            self.tally.add("comment", comments)
        lists = self._split(block, separator)
        places = {name: self.names.index(name) for name in plan.named}
        lengths = np.diff(offsets := lists.offsets.to_numpy())
        columns, cells = {}, lists.values
        if places:
            for name, place in places.items():
                columns[name] = cells.take(pa.array(offsets[:-1] + place, mask=lengths <= place))
            place_of = np.arange(len(cells)) - np.repeat(offsets[:-1], lengths)
            cells = pc.if_else(np.isin(place_of, list(places.values())), None, cells)
        cells = cells.dictionary_encode()
        if self.item_names:
            spelled = [self.item_names.get(code, code) for code in cells.dictionary.to_pylist()]
            cells = pa.DictionaryArray.from_arrays(cells.indices, pa.array(spelled, pa.string()))
        return pa.table({**columns, REST: nested(lengths, cells)})

    def _split(self, block: bytes, separator: str) -> pa.Array:
        """The cells of each line that has any."""
        if b'"' in block or (self.header and self.header_line in block):
            lists = as_lists(self._rows(block, separator))
            return lists.cast(pa.list_(pa.string()))
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        lines = pc.split_pattern(pa.array([block[:-1]]).view(pa.string()), "\n").values
        lines = pc.ascii_rtrim(lines, f" \t{separator}")
        filled = pc.binary_length(lines).cast(pa.bool_())
        self.tally.add("blank", filled.false_count)
        lines = lines.filter(filled) if filled.false_count else lines
        if separator == " ":
            return pc.ascii_split_whitespace(pc.ascii_ltrim_whitespace(lines))
        return pc.split_pattern(lines, separator)

    def _rows(self, block: bytes, separator: str) -> list[dialect.Row]:
        """The slow and lenient way, for a block that is not clean."""
        rows = [row for row, _ in dialect.records(block.decode(), separator)]
        filled = [row for row in rows if "".join(row).strip()]
        self.tally.add("blank", len(rows) - len(filled))
        if not (self.header and self.header_line in block):
            return filled
        data = [row for row in filled if [cell.strip("\ufeff ") for cell in row] != self.header]
        self.tally.add("header", len(filled) - len(data))
        return data

    def _table(self, plan: ReadOptions, block: bytes) -> pa.Table:
        width = len(self.header) or len(self.names)
        columns = plan.columns(self.names[:width])
        # Coded here, since this runs on several threads.
        coded = set(columns) - set(plan.basket) if plan.layout == "long" else set()
        kinds = {name: _CODED if name in coded else pa.string() for name in columns}
        table = self._clean_table(block, self.names[:width], kinds)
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
            table = pa.table({name: pa.array(cells[name], kinds[name]) for name in columns})
        return table

    def _clean_table(self, block: bytes, header: list[str], kinds: _Kinds) -> pa.Table | None:
        """The fast way, or None if the block needs the lenient one."""
        from pyarrow import csv

        quoted, mark = b'"' in block, self.separator
        padded = quoted and _pads_a_quote(block, mark)
        if mark == " " or padded or (self.header and self.header_line in block):
            return None

        def parse(wanted: _Kinds) -> pa.Table:
            return csv.read_csv(
                pa.py_buffer(block),
                csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=header),
                csv.ParseOptions(
                    delimiter=mark, quote_char=quoted and '"', ignore_empty_lines=False
                ),
                csv.ConvertOptions(
                    check_utf8=False, column_types=wanted, include_columns=list(wanted)
                ),
            )

        try:
            table = parse(kinds)
        except (pa.ArrowInvalid, pa.ArrowKeyError):
            return None
        suspects = np.flatnonzero(first_bytes(one_array(table.column(0))) <= ord(" "))
        if not len(suspects):
            return table
        cells = table if len(kinds) == len(header) else parse(dict.fromkeys(header, pa.string()))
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
        row = next(iter(dialect.records(data[cut:].decode(), self.separator)), ([], 0))[0]
        labelled = plan.item if plan.layout in ("long", "list") else ()
        if self.header and _is_totals(row, set(map(self.names.index, labelled))):
            self.tally.add("totals")
            last = last[:cut] + last[len(data) :].partition(b"\n")[2]
        if last:
            yield last


def _pads_a_quote(block: bytes, separator: str) -> bool:
    # Python is slow to search for bytes as common as these, so NumPy looks first.
    codes = np.frombuffer(block, np.uint8)
    if not ((codes[:-1] == ord(" ")) & (codes[1:] == ord('"'))).any():
        return False
    return f'{separator} "'.encode() in block or block.startswith(b' "')


def _is_totals(row: dialect.Row, item_places: set[int]) -> bool:
    """The word Total outside the columns of items, and nothing else but numbers."""
    words = [(at, cell) for at, cell in enumerate(row) if any(map(str.isalpha, cell))]
    return len(words) == 1 and words[0][0] not in item_places and names.is_total(words[0][1])


def _all_numbers(text: str) -> bool:
    return bool(re.fullmatch(r"(?:[-\d\s]++|(?<=\n)[@#%].*+)*+", text))


def _item_names(comments: bytes) -> dict[str, str]:
    """SPMF's `@ITEM=7=name` lines. Items that share a name keep their numbers, to stay apart."""
    found = re.findall(r"@ITEM=\s*(\d+)\s*=([^\r\n]*)", comments.decode())
    spelled = {code: name.strip() for code, name in found if name.strip()}
    uses = Counter(spelled.values())
    return {code: name if uses[name] == 1 else f"{name} ({code})" for code, name in spelled.items()}
