"""`Database.load`."""

from sqlfim.store.store import Store


class Loading:
    """The part of `Database` that takes baskets in."""

    store: Store
