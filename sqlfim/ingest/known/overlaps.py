"""Refuses a file that is an edition of a known one: corrected, trimmed, merged or written anew.

Its bytes are new, but many of its baskets are not, and nothing says which of the two editions is
right. Comparing baskets takes a scan, so it is done only for a file that gives cause.
"""

from collections.abc import Sequence
from functools import partial

from sqlfim.errors import ConflictError
from sqlfim.ingest.known.ledger import Known
from sqlfim.ingest.known.recognition import Sighting
from sqlfim.ingest.known.snapshots import digest_of
from sqlfim.store.basket_tables import kept_meanings
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, number, step
from sqlfim.store.store import Store

#: So many different baskets are looked for.
LANDMARKS = 1000
#: A passage is common to both if so many of them are found in step, among so many neighbours.
FOUND, AMONG = 20, 40


def suspects(sightings: Sequence[Sighting], known: Sequence[Known]) -> list[Sighting]:
    """The files to be read that may hold known baskets, other than in a known beginning."""
    paths = {row.path for row in known if row.path}
    longest = {row.opening_digest: row.bytes for row in sorted(known, key=lambda row: row.bytes)}

    def gives_cause(each: Sighting) -> bool:
        file = each.file
        if each.known:  # growth under another name may be other files, joined on to it
            return each.earlier is not None and each.known.path != str(file.path)
        if str(file.path) in paths:
            return True
        opens_alike = longest.get(digest_of(file.opening))
        return opens_alike is not None and file.length < opens_alike

    return [each for each in sightings if known and not each.passed_over and gives_cause(each)]


def share_a_passage(store: Store, first: Sql, second: Sql) -> bool:
    """Whether a fiftieth or more of the `first` baskets come in the `second` too, in that order."""
    sizes = {"landmarks": number(LANDMARKS), "found": number(FOUND), "among": number(AMONG)}
    return bool(store.rows(step("ingest/overlap", first=first, second=second, **sizes)))


def refuse_editions(
    store: Store, old: Dataset, new: Dataset, suspected: Sequence[Sighting]
) -> None:
    """Refuse an append if what it added repeats a passage of the `old` baskets."""
    if not suspected:
        return
    border = old.next_position
    contents = partial(step, "ingest/contents", table=new.table, meanings=kept_meanings(new.kept))
    added, held = contents(first=border, before=new.next_position), contents(first=0, before=border)
    if share_a_passage(store, added, held):
        first, *others = (each.file.title for each in suspected)
        raise ConflictError(
            f"{first}{', or a file after it,' if others else ''} repeats baskets that {old.name!r} "
            "has, as a file does that was edited or written anew, so nothing was added. Load all "
            "of your files afresh with --replace. If its baskets really are new, append that file "
            "alone with --again."
        )
