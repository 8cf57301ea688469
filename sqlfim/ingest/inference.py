"""Completes the options from a source's first rows, or says which readings are likely."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlfim.errors import InputError, ParameterError
from sqlfim.ingest import names
from sqlfim.ingest.names import are_flags, has_digit, quantity
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.ingest.tables import Sample, Source

Reading = dict[str, Any]

#: A column with more values than this is not taken for a category without asking.
MOST_CATEGORIES = 32


def plan_for(source: Source, options: ReadOptions) -> ReadOptions:
    """The options with a layout, and with columns named as the source names them."""

    def resolved(wanted: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names.resolve(name, source.names) for name in wanted))

    given = replace(
        options,
        **{role: resolved(getattr(options, role)) for role in ("basket", "item", "ignore", "keep")},  # type: ignore[arg-type]
        time=options.time and names.resolve(options.time, source.names),
    )
    if both := set(given.item) & {*given.basket, *given.ignore}:
        raise ParameterError(f"{min(both)!r} cannot be --item and also --basket or --ignore.")
    if not given.item_columns(source.names) and given.layout != "lines":
        raise InputError(f"{source.title} has no column left for the items: name one with --item.")
    chosen = _Columns(source, given).reading()
    return ReadOptions.of(**vars(given) | chosen)


class _Columns:
    """The evidence in the columns that no option has taken."""

    def __init__(self, source: Source, given: ReadOptions) -> None:
        self.source, self.given = source, given
        self.items = given.item_columns(source.names)
        self.free = [name for name in source.names if name not in {*given.basket, *given.item}]
        self.free = [name for name in self.free if name not in given.ignore]

    def reading(self) -> Reading:
        given, source = self.given, self.source
        if given.layout == "lines" or (given.layout == "long" and given.basket and given.item):
            return {}
        self.sample: Sample = source.sample
        self.rows = len(self.sample[source.names[0]])
        # An unnamed, empty column is only what a separator at the end of each line leaves.
        self.items = [n for n in self.items if not n.isdecimal() or self.values(n)] or self.items
        self.ids = [] if given.basket or given.item else self._row_id()
        self.body = [name for name in self.items if name not in self.ids]
        if given.layout in ("onehot", "categorical"):
            return self._by_row(given.layout)
        if given.layout is None and not source.headed and not given.item:
            return self._without_header()
        tests = {"list": self._list, "long": self._long, "wide": self._wide}
        for layout, test in tests.items():
            if given.layout in (None, layout) and (found := test()):
                return found
        if not self.rows:
            raise InputError(f"{source.title} holds no baskets: it has only a header.")
        raise self._doubt(f"{source.title} can be read in more than one way.")

    def values(self, name: str) -> list[Any]:
        return [value for value in self.sample[name] if value is not None]

    def _distinct(self, name: str) -> int:
        return len(set(map(str, self.values(name))))

    def _row_id(self) -> list[str]:
        """The column that numbers the rows, if there is one beside the others."""
        for name in (
            self.items if len(self.items) > 1 and not names.are_numbered(self.items) else []
        ):
            cells = self.values(name)
            if len(cells) < self.rows - 1 or self._distinct(name) < len(cells):
                continue
            if self.source.headed and names.is_id(name):
                return [name]
            if name == self.source.names[0] and self.source.headed and not self._holds_lists(name):
                counted = self.rows > 2 and cells[1:] == [str(n + 1) for n in map(_int, cells[:-1])]
                if name == "1" or counted or (self.rows > 4 and not any(map(quantity, cells))):
                    return [name]
        return []

    def _by_row(self, layout: str, **more: Any) -> Reading:
        return {"layout": layout, **({"basket": self.ids} if self.ids else {}), **more}

    def _holds_lists(self, name: str) -> bool:
        cells = self.values(name)
        return bool(cells) and all(
            isinstance(c, list) or c[0] + c[-1] in ("[]", "{}") for c in cells
        )

    def _holds_separators(self, name: str) -> bool:
        cells = [cell for cell in self.values(name) if isinstance(cell, str)]
        marked = [c for c in cells if any(mark in c for mark in ",;|") and quantity(c) is None]
        return len(marked) > len(cells) / 3

    def _list(self) -> Reading | None:
        given = self.given
        lists = [name for name in self.body if self._holds_lists(name)]
        if not lists:
            keys = given.basket or [n for n in self.free if names.is_id(n)]
            if given.layout is None and keys and all(self._distinct(n) < self.rows for n in keys):
                return None
            named = [n for n in self.body if len(self.body) == 1 or names.is_item(n)]
            lists = named if given.layout else [n for n in named if self._holds_separators(n)]
            if lists and given.layout is None and (given.basket and given.item):
                raise DoubtError(
                    f"Each basket id comes once, and {lists[0]!r} seems to hold lists.",
                    {"layout": "list"},
                    {"layout": "long"},
                )
            if (
                lists
                and len(self.body) > 1
                and not (given.layout or lists[0].lower().endswith("s"))
            ):
                return None  # one description a row may hold commas too
        if len(lists) != 1:
            return None
        if not (given.basket or self.ids):
            keys = [name for name in self.free if names.is_id(name) and name not in lists]
            self.ids = [name for name in keys if self._distinct(name) == self.rows][:1]
        return self._by_row("list", item=lists)

    def _long(self) -> Reading | None:
        given = self.given
        keys = list(given.basket) or [name for name in self.free if names.is_basket(name)]
        items = list(given.item) or [name for name in self.items if names.is_item(name)]
        if given.layout is None and (given.item or not items) and self._wide():
            return None
        if len({*self.free, *given.basket, *given.item} - set(given.kept)) == 2:
            others = [name for name in self.free if name not in given.kept]
            keys = keys or [name for name in others if names.is_id(name)]
            rest = [name for name in others if name not in keys and not names.is_time(name)]
            items = items or rest[: len(keys)]
            if given.layout and not keys:
                keys = [name for name in others if name not in items][:1]
                items = items or others[1:]
        if (given.basket or len(keys) == 1) and (given.item or len(items) == 1):
            return {"layout": "long", "basket": keys, "item": items} if keys != items else None
        return None

    def _is_quantity(self, name: str) -> bool:
        cells = self.sample[name]
        if self._holds_lists(name) or names.is_total(name) or names.is_id(name):
            return False
        amounts = [quantity(cell) for cell in cells]
        return None not in amounts and (are_flags(cells) or amounts.count(0) >= len(cells) / 20)

    def _wide(self) -> Reading | None:
        body = self.body
        if len(body) < 2 or any(map(self._holds_lists, body)):
            return None
        quantities = [name for name in body if self._is_quantity(name)]
        flags = [name for name in quantities if are_flags(self.sample[name])]
        if names.are_numbered(body) and not flags:
            return self._by_row("lines")
        if quantities == body and (flags == body or len(body) + len(self.ids) > 2):
            return self._by_row("onehot") if self.rows else None
        telling = any(names.is_id(name) or names.is_item(name) for name in body)
        most = min(MOST_CATEGORIES, self.rows / 2)
        few = all(self._distinct(name) <= most for name in body)
        padded = len(self.values(body[-1])) < self.rows / 2
        if few and len(body) > 2 and len(quantities) <= len(body) / 2 and not (telling or padded):
            return self._by_row("categorical")
        return None

    def _without_header(self) -> Reading:
        """A basket a line, unless the columns look as if each had a meaning of its own."""
        title, columns = self.source.title, [self.values(name) for name in self.items]
        if len(columns) == 1:
            name = self.items[0]
            if self._holds_lists(name) or self._holds_separators(name):
                return {"layout": "list", "item": [name]}
            return {"layout": "lines"}
        first, rest = columns[0], [cell for cells in columns[1:] for cell in cells]
        if any(isinstance(cell, list) for cell in first + rest):
            raise self._doubt(f"{title} has lists beside other columns.")
        even = all(len(cells) >= 0.9 * self.rows for cells in columns)
        coded = [sum(map(has_digit, cells)) >= 0.9 * len(cells) > 0 for cells in columns]
        worded = [sum(map(has_digit, cells)) < 0.5 * len(cells) for cells in columns]
        apart = set(first).isdisjoint(rest)
        if rest.count("-2") == self.rows and "-1" in rest:
            raise DoubtError(f"{title} holds SPMF sequences, not baskets.", {"layout": "lines"})
        if even and self.rows > 1 and are_flags(first + rest):
            raise DoubtError(
                f"{title} holds only flags, and has no header to name its items.",
                {"layout": "onehot", "header": False},
                {"layout": "lines"},
            )
        if self.given.basket:
            if not even or len(columns) > 2:
                return {"layout": "lines"}
        elif even and (any(coded) and any(worded)):
            raise self._doubt(f"{title} has no header, but its columns differ as a table's do.")
        elif even and len(columns) == 2 and self.rows > 1:
            numbers = all(map(str.isdecimal, first)) or all(map(str.isdecimal, rest))
            if numbers or (apart and self.rows > 2 and len(set(first)) > 1):
                raise self._doubt(f"{title} has two columns, which may be a basket and an item.")
        elif apart and coded[0] and len(set(first)) == self.rows > 2:
            counted = first[1:] == [str(n + 1) for n in map(_int, first[:-1])]
            if counted or sum(map(has_digit, rest)) < len(rest) / 2:
                raise DoubtError(
                    f"Each line of {title} starts with what may be its id.",
                    {"layout": "lines", "basket": self.items[0]},
                    {"layout": "lines"},
                )
        return {"layout": "lines"}

    def _doubt(self, cause: str) -> DoubtError:
        given = self.given
        readings = [
            {name: value for name, value in reading.items() if not getattr(given, name, None)}
            for reading in self._likely()
            if given.layout in (None, reading.get("layout", "long"))
        ]
        fallback = (
            {"item": "COLUMN"} if given.layout == "list" else {"basket": "ID", "item": "ITEM"}
        )
        shown = ", ".join(self.source.names[:12]) + ", ..." * (len(self.source.names) > 12)
        columns = f" Its columns are {shown}." if self.source.headed else ""
        return DoubtError(cause + columns, *([r for r in readings if r][:6] or [fallback]))

    def _likely(self) -> Iterator[Reading]:
        """The readings to offer, likeliest first."""
        given, body = self.given, self.body
        for name in body:
            if self._holds_lists(name) or self._holds_separators(name):
                yield self._by_row("list", item=name)
        others = [name for name in body if not self._is_quantity(name)]
        if len(others) <= len(body) / 2 and len(body) - len(others) > 1:
            yield self._by_row("onehot", ignore=others)
            if all(quantity(cell) is not None for name in others for cell in self.values(name)):
                yield self._by_row("onehot")
        named = [name for name in self.free if names.is_basket(name)]
        owners = [name for name in self.free if names.is_id(name)]
        times = [name for name in self.free if names.is_time(name)][:1]
        keys = [[name] for name in named] or [
            key for name in owners for key in ([name, *times], [name])
        ]
        repeating = [[n] for n in self.free if self._distinct(n) < self.rows and n in others]
        keys = [list(given.basket)] if given.basket else keys or repeating[:1] or [self.free[:1]]
        for key in keys:
            rest = [name for name in self.items if name not in key and not names.is_time(name)]
            words = [n for n in rest if not all(has_digit(str(cell)) for cell in self.values(n))]
            for item in [name for name in rest if names.is_item(name)] or (words or rest)[:2]:
                yield {"basket": key, "item": item}
        if not (owners and any(map(names.is_item, body))) or self.ids:
            yield self._by_row("lines")
            if len(body) > 2 or self.source.headed:
                yield self._by_row("categorical")
            if self.source.found.get("header") and given.header is None:
                yield {"layout": "lines", "header": False}


def _int(cell: str) -> int:
    return int(cell) if cell.isdecimal() else -2
