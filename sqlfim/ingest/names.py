"""What a column's name and values suggest that it is."""

import re
from collections.abc import Iterable, Sequence

from sqlfim.errors import NotFoundError

_KEY = "(id|no|nr|num|number|key|code|ref)"
_BASKET = re.compile(
    f"(sales|purchase)?(order|basket|transaction|invoice|receipt|txn|trans|bill){_KEY}?"
    f"|(session|cart|ticket|visit|sale|purchase|tx|t){_KEY}"
)
_OWNER = re.compile(f"(customer|user|member|client|patient|visitor|session|cart|ticket){_KEY}?")
_ROW_ID = re.compile(r"id|index|row|rowid|key|unnamed0")
_ITEM = re.compile(
    f"(lineitem|item|product|article|sku|stockcode|description)s?(name|description|title|{_KEY})?"
)
_TIME = re.compile(r".*(date|time|timestamp|day)")
_NUMBERED = re.compile(r"(item|product|article|col|column|field|v|x|)(\d+)")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?")
_TOTAL = re.compile(r"(grand|sub)?(totals?|sum)")

YES = frozenset({"true", "t", "yes", "y", "x", "✓", "✔"})
NO = frozenset({"false", "f", "no", "n", "", "-", "?", "na", "n/a", "nan", "null", "none"})


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation: `Order ID` is `order_id`."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def resolve(wanted: str, names: Sequence[str]) -> str:
    """The column that a user means: by its name, however it is cased or padded, or its position."""
    if wanted in names:
        return wanted
    alike = [name for name in names if plain(name) == plain(wanted)]
    if len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    listed = ", ".join(map(repr, names[:12])) + ", ..." * (len(names) > 12)
    raise NotFoundError(f"{NotFoundError.among('column', wanted, names)} The columns: {listed}.")


def is_basket(name: str) -> bool:
    return bool(_BASKET.fullmatch(plain(name)))


def is_owner(name: str) -> bool:
    """A person or a visit, which may or may not be what the user calls a basket."""
    return bool(_OWNER.fullmatch(plain(name)))


def is_id(name: str) -> bool:
    return is_basket(name) or is_owner(name) or bool(_ROW_ID.fullmatch(plain(name)))


def is_item(name: str) -> bool:
    return bool(_ITEM.fullmatch(plain(name)))


def is_time(name: str) -> bool:
    return bool(_TIME.fullmatch(plain(name)))


def is_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(plain(cell)))


def are_numbered(names: Sequence[str]) -> bool:
    """Item 1, Item 2, Item 3: places in a basket, and not attributes of it."""
    found = [match for name in names if (match := _NUMBERED.fullmatch(plain(name)))]
    numbers = [int(match[2]) for match in found]
    in_order = numbers in (list(range(len(names))), list(range(1, len(names) + 1)))
    return len(names) > 1 and in_order and len({match[1] for match in found}) == 1


def quantity(cell: str | None) -> float | None:
    """What a one-hot cell says: 0 for absent, more for present, or None if it says neither."""
    word = (cell or "").strip().casefold()
    if word in YES or word in NO:
        return float(word in YES)
    return float(word.replace(",", ".")) if _NUMBER.fullmatch(word) else None


def are_flags(cells: Iterable[str | None]) -> bool:
    return all(quantity(cell) in (0, 1) for cell in set(cells))


def has_digit(cell: str) -> bool:
    """Ids, amounts and dates have one; column names and products mostly do not."""
    return any(map(str.isdigit, cell))
