"""A whole load: read a source, and write what the dataset does not have of it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as changed
from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError, InputError, NotFoundError, SqlfimError
from sqlfim.ingest import appending
from sqlfim.ingest.grouping import ScatteredError
from sqlfim.ingest.known.differences import Unmatched, all_fingerprints, reading_alike
from sqlfim.ingest.known.format1 import recognize_old
from sqlfim.ingest.known.ledger import Ledger, of_sheet
from sqlfim.ingest.known.overlaps import refuse_editions, suspects
from sqlfim.ingest.known.recognition import Sighting, half_line_note, notes, recognize
from sqlfim.ingest.known.separators import with_separator
from sqlfim.ingest.known.snapshots import Snapshot, snapshots_of
from sqlfim.ingest.known.superseding import remove_equals
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.reading import Reading, read
from sqlfim.ingest.summary import Loaded
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.writing import existing, refuse_known_ids, write
from sqlfim.store.datasets import Dataset
from sqlfim.store.store import Store
from sqlfim.words import plural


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
    found = existing(store, name, append, replace)
    old = found if append else None
    job = _Load(store, name, appending.as_before(options, old), old, replace, again)
    # A second attempt needs the first one undone, which only a transaction of our own allows.
    can_retry = not store.connection.in_transaction()
    if (files := snapshots_of(source)) is None:
        return job.write(read(store, source, job.options), [], can_retry)
    try:
        return job.of_files(files, can_retry)
    except (InputError, ConflictError, NotFoundError):
        # A file that is still being written may end in half a header, a date or a quote.
        whole_lines = [file.whole_lines() for file in files] if old and can_retry else files
        if cut := [part for part, file in zip(whole_lines, files, strict=True) if part is not file]:
            with suppress(SqlfimError):
                loaded = job.of_files(whole_lines, can_retry)
                for file in cut:
                    loaded.tally.say(half_line_note(file))
                return loaded
        raise


@dataclass(frozen=True)
class _Load:
    store: Store
    name: str
    options: ReadOptions
    #: The dataset that is appended to.
    old: Dataset | None
    replace: bool
    again: bool
    #: The files that may be editions of known ones.
    suspected: tuple[Sighting, ...] = ()

    def of_files(self, files: list[Snapshot], can_retry: bool) -> Loaded:
        store, old = self.store, self.old
        known = Ledger(store, "dataset_id", old.dataset_id).rows() if old else []
        known = of_sheet(known, self.options.sheet)
        sightings = [*map(Sighting, files)] if self.again else recognize(files, known)
        job = changed(self, suspected=() if self.again else tuple(suspects(sightings, known)))
        if old and old.settings.get("files") and not self.again:
            unmet = recognize_old(sightings, old.settings["files"])
            job = changed(job, old=changed(old, settings={**old.settings, "files": unmet}))
        if unread := [each.file for each in sightings if not each.passed_over]:
            options = with_separator(self.options, unread, known)
            reading = appending.read_as_before(store, unread, options, old)
            return job.write(reading, sightings, can_retry)
        assert job.old
        with store.transaction():
            return job.remember(Loaded(job.old, 0, [], Tally()), sightings, job.old.settings)

    def write(self, reading: Reading, sightings: list[Sighting], can_retry: bool) -> Loaded:
        """First in the hope that each basket's rows come together, which is much quicker."""
        grown = [state for each in sightings if (state := each.earlier)]
        earlier = reading_alike(self.store, grown, reading) if grown else None
        held = all_fingerprints(earlier or [])

        def attempt(hopeful: bool) -> Loaded:
            with self.store.transaction():
                chunks = reading.chunks(hopeful)
                if earlier:
                    loaded = self._write_difference(reading, chunks, earlier, Unmatched(held))
                else:
                    loaded = self._write(reading, chunks, bool(self.options.ids_repeat))
                appending.refuse_other_items(self.store, self.old, loaded.dataset, reading)
                if self.old:
                    refuse_editions(self.store, self.old, loaded.dataset, self.suspected)
                settings = appending.settings_after(self.old, reading)
                loaded = changed(loaded, plan=changed(reading.plan, **reading.found))
                return self.remember(loaded, sightings, settings)

        try:
            return attempt(hopeful=can_retry)
        except ScatteredError:
            self.store.report("Gathering each basket's rows")
            return attempt(hopeful=False)

    def remember(
        self, loaded: Loaded, sightings: list[Sighting], settings: dict[str, Any]
    ) -> Loaded:
        """Record the files and the settings for later appends, and say what was passed over."""
        dataset = loaded.dataset.update(self.store, settings=settings)
        ledger = Ledger(self.store, "dataset_id", dataset.dataset_id, self.options)
        ledger.add(each.row() for each in sightings if each.is_news)
        for note in notes(sightings, repr(self.name)):
            loaded.tally.say(note)
        return changed(loaded, dataset=dataset)

    def _write(self, reading: Reading, chunks: Iterator[pa.Table], ids_repeat: bool) -> Loaded:
        return write(
            self.store,
            self.name,
            chunks,
            append=self.old is not None,
            replace=self.replace,
            fold_case=self.options.fold_case,
            ids_repeat=ids_repeat,
            tally=reading.tally,
            details=reading.details,
            time=reading.plan.time,
        )

    def _write_difference(
        self, reading: Reading, chunks: Iterator[pa.Table], earlier: Reading, held: Unmatched
    ) -> Loaded:
        """Add the baskets that the files' `earlier` states lack, and remove what they replace."""
        store, old = self.store, self.old
        assert old
        new = (chunk.filter(np.logical_not(held.match(chunk))) for chunk in chunks)
        loaded = self._write(reading, new, ids_repeat=True)
        if superseded := len(held):
            outdated = (chunk.filter(held.match(chunk)) for chunk in earlier)
            dataset, worth = remove_equals(store, loaded.dataset, outdated, old.next_position)
            net_worth = None if worth is None else (loaded.worth or 0.0) - worth
            added = dataset.baskets - old.baskets
            loaded = changed(loaded, dataset=dataset, added=added, worth=net_worth)
            reading.tally.say(f"Completed {plural(superseded, 'basket')} that had come in part.")
        if not self.options.ids_repeat:
            refuse_known_ids(store, old)
        return loaded
