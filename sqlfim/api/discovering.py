"""`Database.findings` and `Database.compare`."""

from sqlfim.store.store import Store


class Discovering:
    """The part of `Database` that says what matters, and what differs."""

    store: Store
