"""`Database.stream`."""

from sqlfim.store.store import Store


class Streaming:
    """The part of `Database` that keeps streams."""

    store: Store
