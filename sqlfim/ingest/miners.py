"""Reads the formats of other miners: Weka's ARFF, Orange's tables and baskets, and SPMF."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError
from sqlfim.ingest.delimited import REST, from_text, split_lines
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.tables import BATCH, WORTH, Source, from_tables, sample_rows
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.text import Text
from sqlfim.ingest.top import without_comments
from sqlfim.packing import nested
from sqlfim.store.flow import mapped

Reader = Callable[[Text, ReadOptions, Tally, int | None], Source]
_Cells = list[str | None]

_ARFF = re.compile(rb"(?i)(\s*+%[^\r\n]*+)*+\s*@relation\s")
_ARFF_DATA = re.compile(rb"(?i)[\r\n]\s*@data[^\r\n]*")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_ARFF_VALUE = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")
_ARFF_ENTRY = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")

_ORANGE_TYPE = re.compile(r"[dcst]?|discrete|continuous|string|text|time|basket|\S+( \S+)+")
_ORANGE_ROLE = re.compile(r"( *([cmiw]|class|meta|ignore|weight|\S+=(\\ |\S)+))* *")
_ORANGE_ASIDE = re.compile(r"(^| )([miw]|meta|ignore|weight)( |$)")
_ORANGE_COUNT = re.compile(rb"(?m) *= *[\d.]+ *(?=[,|\r]|$)")

_SPMF_COMMENTS = re.compile(rb"(?:[@#%][^\r\n]*+|\s++)*+")
_SPMF_ITEMS = re.compile(rb"[\d \t]+")
_SPMF_UTILITIES = re.compile(rb"([\d ]+):\s*-?[\d.]+\s*:([-\d. ]+)")
_SPMF_SEQUENCE = re.compile(rb"[\d<][^,]* -1 ([^,]* )?-2( .*)?")


def reader_for(text: Text, options: ReadOptions) -> Reader | None:
    """The reader of the miner whose format the text has, if there is one."""
    if _ARFF.match(text.head):
        return _from_arff
    if _has_orange_header(text) and options.header is not False and options.skip is None:
        return _from_orange_table
    if re.search(r"(?i)\.basket(\.\w+)?$", text.title):
        return _from_orange_baskets
    comments, first = _spmf_start(text)
    if _SPMF_SEQUENCE.fullmatch(first):
        raise InputError(
            f"{text.title} holds SPMF sequences, in which -1 ends a step and -2 a sequence. "
            "sqlfim mines baskets: write each step, or each sequence, as a line without them."
        )
    is_named = re.search(rb"(?m)^@", comments) and _SPMF_ITEMS.fullmatch(first)
    is_free = options.separator in (None, " ") and not (options.named or options.skip)
    return _from_spmf if is_free and (is_named or _has_utilities(first)) else None


def _from_arff(text: Text, options: ReadOptions, tally: Tally, threads: int | None) -> Source:
    def rows(lines: Iterable[str]) -> Iterator[_Cells]:
        for line in map(str.strip, lines):
            if line.startswith("%"):
                continue
            if not line.startswith("{"):
                row = [_arff_value(value) for value in _ARFF_VALUE.findall(line)]
                yield row[:-1] if re.search(r",\s*\{[\d.]+\}$", line) else row  # a weight
                continue
            row = list(omitted)
            for place, value in _ARFF_ENTRY.findall(line):
                if int(place) >= len(row):
                    raise InputError(f"{text.title} has no attribute {place}, as in {line!r:.60}.")
                row[int(place)] = _arff_value(value)
            yield row

    head = text.head
    while not (data := _ARFF_DATA.search(head)):
        if head == (head := text.longer_head(len(head))):
            raise InputError(f"{text.title} is ARFF, but has no @data line.")
    declared = map(_ATTRIBUTE.match, map(str.strip, _lines(head[: data.start()])))
    attributes = [found.groups() for found in declared if found]
    if any(kind.lower().startswith("relational") for _, kind in attributes):
        raise InputError(f"{text.title} has a relational attribute, which sqlfim cannot read.")
    names = [_arff_value(name) or "" for name, _ in attributes]
    # A sparse row leaves out a number that is 0, and a category that is the first declared.
    omitted = [
        _arff_value(_ARFF_VALUE.findall(kind.strip("{} \t"))[0]) if kind.startswith("{") else "0"
        for _, kind in attributes
    ]
    return _from_cells(text, data.end(), names, rows)


def _arff_value(value: str) -> str | None:
    value = value.strip()
    if re.fullmatch(_QUOTED, value):
        return re.sub(r"\\(.)", r"\1", value[1:-1])
    return None if value == "?" else value


def _has_orange_header(text: Text) -> bool:
    """Three rows: the columns' names, their types, and their roles."""
    lines = re.split(rb"\r\n?|\n", text.head, maxsplit=3)[:3] if b"\t" in text.head else []
    if len(lines) < 3 or not text.head[sum(map(len, lines)) :].strip():
        return False
    names, types, roles = (line.decode(errors="replace").split("\t") for line in lines)
    has_types = all(_ORANGE_TYPE.fullmatch(kind.strip()) for kind in types)
    is_explicit = len(types) == len(names) and not any(" " in kind or not kind for kind in types)
    is_plausible = ".tab" in text.title.lower() or (is_explicit and "" in roles)
    return is_plausible and has_types and all(map(_ORANGE_ROLE.fullmatch, roles))


def _from_orange_table(
    text: Text, options: ReadOptions, tally: Tally, threads: int | None
) -> Source:
    def rows(lines: Iterable[str]) -> Iterator[_Cells]:
        for line in lines:
            cells = [cell.strip() for cell in line.rstrip("\t").split("\t")]
            row: _Cells = [None if cell in ("?", "~") else cell for cell in cells]
            yield row + [None] * (len(names) - len(row))

    header = text.head.splitlines(keepends=True)[:3]
    names, _, roles = (line.decode().rstrip("\r\n").split("\t") for line in header)
    source = _from_cells(text, sum(map(len, header)), names, rows)
    aside = zip(source.names, map(_ORANGE_ASIDE.search, roles), strict=False)
    return replace(source, aside=[name for name, is_aside in aside if is_aside])


def _from_cells(
    text: Text, start: int, names: list[str], rows: Callable[[list[str]], Iterator[_Cells]]
) -> Source:
    """A table whose data begins at the byte `start`, and whose lines `rows` splits."""

    def tables(block: bytes, size: int) -> Iterator[pa.Table]:
        unread = rows(_lines(block))
        while group := list(islice(unread, size)):
            if odd := next((row for row in group if len(row) != len(names)), None):
                raise InputError(
                    f"{text.title} declares {len(names)} columns, but has {len(odd)} values "
                    f"in the row {odd!r:.60}."
                )
            yield pa.table([pa.array(c, pa.string()) for c in zip(*group, strict=True)], names)

    def every_table() -> Iterator[pa.Table]:
        size = max(BATCH // max(len(names), 1), 1)
        return (table for block in text.blocks(skip=start) for table in tables(block, size))

    empty = pa.table([pa.array([], pa.string())] * len(names), names)
    first = next(tables(text.longer_head(start)[start:], sample_rows(len(names))), empty)
    return from_tables(text.title, [first], every_table)


def _lines(block: bytes) -> list[str]:
    return [line.decode() for line in block.splitlines() if line.strip()]


def _from_orange_baskets(
    text: Text, options: ReadOptions, tally: Tally, threads: int | None
) -> Source:
    """A basket a line, in which `milk=2` is two of milk, and a bar sets off the class."""

    def blocks() -> Iterator[bytes]:
        return (_ORANGE_COUNT.sub(b"", block).replace(b"|", b",") for block in text.blocks())

    plain = Text(text.title, blocks, text.live)
    source = from_text(plain, replace(options, separator=",", header=False, skip=0), tally, threads)
    return replace(source, layout="lines")


def _spmf_start(text: Text) -> tuple[bytes, bytes]:
    """The comments at the top, however many, and the first line after them."""
    head = text.head
    while (end := _SPMF_COMMENTS.match(head).end()) == len(head):  # type: ignore[union-attr]
        # A pipe is not kept waiting for baskets that merely start with # or %.
        if not re.search(rb"(?m)^@", head) or head == (head := text.longer_head(end)):
            break
    return head[:end], re.split(rb"[\r\n]", head[end:], maxsplit=1)[0].strip()


def _has_utilities(line: bytes) -> bool:
    """`1 2:9:4 5` has two items, their total and a utility for each, but 12:30:45 is a time."""
    found = _SPMF_UTILITIES.fullmatch(line)
    is_time = re.fullmatch(rb"\d\d?:\d\d:\d\d", line) and len(set(line.split(b":")[1:])) > 1
    return bool(found and len(found[1].split()) == len(found[2].split()) and not is_time)


def _from_spmf(text: Text, options: ReadOptions, tally: Tally, threads: int | None) -> Source:
    comments, first = _spmf_start(text)
    item_names, has_utilities = _item_names(comments), _has_utilities(first)

    def baskets(block: bytes) -> pa.Table:
        block = without_comments(block, tally)
        if has_utilities:
            columns = _items_and_utilities(split_lines(block, ":", tally), text.title)
        else:
            columns = {REST: split_lines(block, " ", tally)}
        lengths, codes = pc.list_value_length(columns[REST]), columns[REST].flatten()
        codes = codes.dictionary_encode()
        spelled = [item_names.get(code, code) for code in codes.dictionary.to_pylist()]
        labels = pa.DictionaryArray.from_arrays(codes.indices, pa.array(spelled, pa.string()))
        return pa.table({**columns, REST: nested(lengths.to_numpy(), labels)})

    def batches(plan: ReadOptions) -> Iterator[pa.Table]:
        tally.add("comment", sum(1 for line in comments.splitlines() if line.strip()))
        return mapped(baskets, text.blocks(skip=len(comments)), threads)

    sample = {"items": [first.partition(b":")[0].decode().split()]}
    return Source(text.title, list(sample), batches, lambda: sample, False, layout="lines")


def _items_and_utilities(parts: pa.Array, title: str) -> dict[str, pa.Array]:
    """From each line's three parts: its items, their total, and the utility of each."""

    def check(is_right: pa.Array) -> None:
        if len(wrong := np.flatnonzero(~is_right.to_numpy(False))):
            line = ":".join(parts[wrong[0]].as_py())
            raise InputError(f"{title} has the line {line!r:.60}, which is not items:total:values.")

    check(pc.equal(pc.list_value_length(parts), 3))
    items, utilities = (
        pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pc.list_element(parts, place)))
        for place in (0, 2)
    )
    check(pc.equal(pc.list_value_length(items), pc.list_value_length(utilities)))
    return {REST: items, WORTH: utilities.cast(pa.list_(pa.float64()))}


def _item_names(comments: bytes) -> dict[str, str]:
    """SPMF's `@ITEM=7=name` lines. Items that share a name keep their numbers, to stay apart."""
    found = re.findall(r"@ITEM=\s*(\d+)\s*=([^\r\n]*)", comments.decode())
    spelled = {code: name.strip() for code, name in found if name.strip()}
    uses = Counter(spelled.values())
    return {code: name if uses[name] == 1 else f"{name} ({code})" for code, name in spelled.items()}
