"""A whole load: read a source, refuse a file that the dataset already has, and write it."""

from dataclasses import replace as changed
from pathlib import Path
from typing import Any

from sqlfim.errors import ConflictError
from sqlfim.ingest.grouping import ScatteredError
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.reading import read
from sqlfim.ingest.sources import File
from sqlfim.ingest.summary import Loaded
from sqlfim.ingest.writing import existing, write
from sqlfim.store.datasets import Dataset
from sqlfim.store.store import Store


def load(
    store: Store,
    source: Any,
    name: str,
    options: ReadOptions,
    *,
    append: bool = False,
    replace: bool = False,
    again: bool = False,
) -> Loaded:
    old = existing(store, name, append, replace)
    earlier = old.settings if old and append else {}
    if old and append:
        options = _as_before(options, old)
    reading = read(store, source, options)
    if not again:
        _refuse_known_files(name, reading.files, earlier.get("files", []))
    settings = {
        **earlier,
        "files": earlier.get("files", []) + [_described(file) for file in reading.files],
        "sources": earlier.get("sources", []) + [str(f.path) for f in reading.files if f.path],
        "fold_case": options.fold_case,
        "time": reading.plan.time,
        "time_format": options.time_format,
    }

    def attempt(hopeful: bool) -> Loaded:
        with store.transaction():
            loaded = write(
                store,
                name,
                reading.chunks(hopeful),
                append=append,
                replace=replace,
                fold_case=options.fold_case,
                ids_repeat=options.ids_repeat,
                tally=reading.tally,
                details=reading.details,
            )
            dataset = loaded.dataset.update(store, settings=settings)
        return changed(loaded, dataset=dataset, plan=changed(reading.plan, **reading.found))

    try:
        # Hope can be taken back only by a transaction of our own.
        return attempt(hopeful=not store.connection.in_transaction())
    except ScatteredError:
        store.report("Gathering each basket's rows")
        return attempt(hopeful=False)


def _as_before(options: ReadOptions, old: Dataset) -> ReadOptions:
    """An append keeps the columns, and folds case, as the dataset always has."""
    time = options.time or old.settings.get("time")
    return changed(
        options,
        fold_case=options.fold_case or old.settings.get("fold_case", False),
        keep=options.keep or tuple(name for name in old.kept if name != old.settings.get("time")),
        time=time,
        time_format=options.time_format or old.settings.get("time_format"),
    )


def _described(file: File) -> dict[str, Any]:
    size = file.size
    return {"name": Path(file.title).name, "size": size, "digest": file.fingerprint(size)}


def _refuse_known_files(dataset: str, files: list[File], known: list[dict[str, Any]]) -> None:
    """A file is known under any name, and under its own name also when it has grown since."""
    for file in files if known else []:
        size, name = file.size, Path(file.title).name
        for old in known:
            comparable = old["size"] == size or (old["size"] < size and old["name"] == name)
            if old["size"] and comparable and file.fingerprint(old["size"]) == old["digest"]:
                part = "" if old["size"] == size else "the start of "
                raise ConflictError(
                    f"{dataset!r} already holds {part}{file.title}, so nothing was added. "
                    "Use --again to count it twice, or --replace."
                )
