"""`Database.load`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlfim.store.store import Store

if TYPE_CHECKING:
    from sqlfim.ingest import Loaded


class Loading:
    """The part of `Database` that takes baskets in."""

    store: Store

    def load(
        self,
        source: Any = None,
        name: str | None = None,
        *,
        append: bool = False,
        replace: bool = False,
        **options: Any,
    ) -> "Loaded":
        """Store a source's baskets as a dataset."""
        from sqlfim import ingest

        name = name or (
            Path(source).name.split(".")[0] if isinstance(source, str | Path) else "baskets"
        )
        chunks = ingest.read(self.store, source, ingest.ReadOptions.of(**options))
        return ingest.write(self.store, name, chunks, append=append, replace=replace)
