"""What a column's name, or a cell's spelling, suggests that it is."""

import re
from collections.abc import Iterable, Sequence

from sqlfim.errors import NotFoundError
from sqlfim.store.expressions import plain

_KEY = "(id|no|nr|num|number|key|code|ref)"
_BASKET = re.compile(
    f"(sales|purchase)?(order|basket|transaction|invoice|receipt|txn|trans|bill){_KEY}?"
    f"|(session|cart|ticket|visit|sale|purchase|tx|t){_KEY}"
)
_OWNER = re.compile(f"(customer|user|member|client|patient|visitor|session|cart|ticket){_KEY}?")
_ROW_ID = re.compile(r"id|index|row|rowid|rownames|key|unnamed0")
_ITEM_WORD = "(lineitem|item|product|article|sku|stockcode|description)"
_ITEM = re.compile(f"{_ITEM_WORD}s?(name|description|title|list|{_KEY})?")
_ITEMS = re.compile(f"{_ITEM_WORD}(s|s?list)|itemsets?|goods(list)?")
_PLACE = re.compile(
    "(store|shop|branch|till|country|region|city|channel|payment|currency)(name|type|method|id)?"
)
_AMOUNT = re.compile("(unit|total)?(price|amount|cost|value|quantity|qty|total)")
_TIME = re.compile(r".*(date|time|timestamp|day)|(created|updated|paid)(at|on)")
_NUMBERED = re.compile(r"(item|product|article|col|column|field|v|x|)(\d{1,9})")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand|sub)?(totals?|sum)")
_DIGIT = re.compile(r"\d")

_MISSING = frozenset({"", "-", "?", "na", "n/a", "nan", "null", "none"})
_YES = frozenset({"true", "t", "yes", "y", "x", "✓", "✔"})
_NO = frozenset({"false", "f", "no", "n", *_MISSING})
_MOST_LISTED = 12


def resolve(wanted: str, names: Sequence[str]) -> str:
    """The column that a user means: by its name, however it is cased or padded, or its position."""
    if wanted in names:
        return wanted
    alike = [name for name in names if plain(name) == plain(wanted)]
    if len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    missing = NotFoundError.among("column", wanted, names)
    raise NotFoundError(f"{missing} The columns: {listed(list(map(repr, names)))}.")


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_LISTED]) + (", ..." if names[_MOST_LISTED:] else "")


def is_basket(name: str) -> bool:
    return bool(_BASKET.fullmatch(plain(name)))


def is_owner(name: str) -> bool:
    """A person or a visit, which may or may not be what the user calls a basket."""
    return bool(_OWNER.fullmatch(plain(name)))


def is_id(name: str) -> bool:
    return is_basket(name) or is_owner(name) or bool(_ROW_ID.fullmatch(plain(name)))


def hints_at_id(name: str) -> bool:
    """`Nota ID` or `playlistId`: the id of something, though not of an item."""
    ends_in_id = re.search(r"[\W_](?i:id|no|nr)$|[a-z]I[dD]$", name)
    return is_id(name) or (bool(ends_in_id) and not hints_at_item(name))


def is_item(name: str) -> bool:
    return bool(_ITEM.fullmatch(plain(name)))


def is_items(name: str) -> bool:
    """A name for all the items of a basket."""
    return bool(_ITEMS.fullmatch(plain(name)))


def hints_at_item(name: str) -> bool:
    return bool(re.search(f"{_ITEM_WORD}|produ[kit]|artikel|goods", plain(name)))


def is_place(name: str) -> bool:
    """Where or how a sale was made."""
    return bool(_PLACE.fullmatch(plain(name)))


def is_amount(name: str) -> bool:
    return bool(_AMOUNT.fullmatch(plain(name)))


def is_time(name: str) -> bool:
    return bool(_TIME.fullmatch(plain(name)))


def is_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(plain(cell)))


def is_numbered(name: str) -> bool:
    """`Item 2`, `V2` or just `2`."""
    return bool(_NUMBERED.fullmatch(plain(name)))


def are_numbered(names: Sequence[str]) -> bool:
    """Item 1, Item 2, Item 3: places in a basket, and not attributes of it."""
    found = [match for name in names if (match := _NUMBERED.fullmatch(plain(name)))]
    numbers = [int(match[2]) for match in found]
    in_order = numbers in (list(range(len(names))), list(range(1, len(names) + 1)))
    return len(names) > 1 and in_order and len({match[1] for match in found}) == 1


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def quantity(cell: str | None) -> float | None:
    """What a one-hot cell says: 0 for absent, more for present, or None if it says neither."""
    word = (cell or "").strip().casefold()
    if word in _YES or word in _NO:
        return float(word in _YES)
    return float(word.replace(",", ".")) if is_number(word) else None


def are_flags(cells: Iterable[str | None]) -> bool:
    return all(quantity(cell) in (0, 1) for cell in set(cells))


def has_digit(cell: str) -> bool:
    """Ids, amounts and dates have one; column names and products mostly do not."""
    return bool(_DIGIT.search(cell))


def is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell))
