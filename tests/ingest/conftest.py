import pytest


@pytest.fixture(scope="module")
def memory():
    import sqlfim

    with sqlfim.connect() as database:
        yield database


@pytest.fixture
def load(memory, tmp_path):
    """Loads data, or text as a file, and gives its baskets in order. `load.last` is the result."""

    def load(source, file="data.csv", **options):
        if isinstance(source, str | bytes):
            (tmp_path / file).write_bytes(source.encode() if isinstance(source, str) else source)
            source = tmp_path / file
        load.last = loaded = memory.load(source, name="data", replace=True, **options)
        key = loaded.dataset.dataset_id
        labels = f"SELECT label FROM sqlfim_store.items WHERE dataset_id = {key} ORDER BY code"
        labels = [label for (label,) in memory.sql(labels).fetchall()]
        rows = memory.sql(
            "SELECT head, tail FROM sqlfim_store.baskets "
            f"WHERE dataset_id = {key} ORDER BY position"
        ).fetchall()
        assert all(tail == sorted(set(tail)) for _, tail in rows)
        return [
            sorted(labels[code] for code in [c for c in range(64) if head >> c & 1] + tail)
            for head, tail in rows
        ]

    return load


@pytest.fixture
def small_batches(monkeypatch):
    """Makes small sources cross many batches, blocks and buckets, and spill."""
    from sqlfim.ingest import delimited, regrouping, tables, text, vocabulary
    from sqlfim.store import flow

    monkeypatch.setattr(tables, "BATCH", 97)
    monkeypatch.setattr(regrouping, "BATCH", 97)
    monkeypatch.setattr(regrouping, "BUCKET_BITS", 3)
    monkeypatch.setattr(text, "BLOCK_BYTES", 701)
    monkeypatch.setattr(delimited, "CODED_BYTES", 900)
    monkeypatch.setattr(text, "_HEAD_BYTES", 700)
    monkeypatch.setattr(vocabulary, "PIECE", 31)
    monkeypatch.setattr(flow, "SPOOL_MEMORY", 100)
