"""VISTA's votes and its test for stability. All of the state persists in tables."""

from math import floor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.mining.labels import labelled
from sqlfim.mining.selection import Selection
from sqlfim.packing import Flags, Ints, flat
from sqlfim.parameters import Sampling
from sqlfim.store.steps import step


class Poll:
    """The votes of one run."""

    def __init__(self, selection: Selection, sampling: Sampling, run_id: int) -> None:
        self.selection, self.sampling, self.run_id = selection, sampling, run_id
        self.store = selection.store
        log = self.store.arrow(step("sampling/iterations", run_id=run_id))
        self.iterations = len(log)
        self.stable: int = log["stable"][-1].as_py() if len(log) else 0
        self.votes = self._candidates(self.iterations)["votes"].to_numpy()
        # F_old: the majority when the present stable sequence began.
        began = self.iterations - self.stable
        self.reference = self._majority(self._candidates(began)["votes"].to_numpy(), began)

    @property
    def iterations_left(self) -> int:
        """At least so many more are needed, however they vote."""
        sampling = self.sampling
        warming = max(0, sampling.warm_up - self.iterations)
        return min(warming + sampling.stable_for - self.stable, sampling.samplets - self.iterations)

    def vote(self, frequent: pa.Table, samplets: int, size: int) -> None:
        """Commit the votes of the next `samplets`, whose itemsets are (root, codes)."""
        store, run_id = self.store, self.run_id
        with store.transaction():
            ballots = self._ballots(frequent)
            store.run(step("sampling/save_ballots", run_id=run_id, ballots=ballots))
            iteration, candidate = (column.to_numpy() for column in ballots.columns)
            log = [
                self._tally(candidate[iteration == self.iterations + 1], size)
                for _ in range(samplets)
            ]
            rows = pa.Table.from_pylist(log)
            store.run(step("sampling/log_iterations", run_id=run_id, iterations=rows))
        store.report(
            f"Iteration {self.iterations}: {log[-1]['majority']:,} itemsets have a majority"
        )

    def winners(self) -> pa.ChunkedArray:
        """F: the itemsets with a majority of all the votes."""
        won = self._majority(self.votes, self.iterations)
        return self._candidates(0)["codes"].filter(won)

    def _tally(self, ballots: Ints, size: int) -> dict[str, int]:
        self.iterations += 1
        self.votes[ballots] += 1
        majority = self._majority(self.votes, self.iterations)
        change = int((majority & ~self.reference).sum())
        warm = self.iterations > self.sampling.warm_up
        if warm and change <= self.sampling.tolerance * int(self.reference.sum()):
            self.stable += 1
        else:
            self.stable, self.reference = 0, majority
        return {
            "iteration": self.iterations,
            "sample_size": self.iterations * size,
            "itemsets": len(ballots),
            "majority": int(majority.sum()),
            "change": change,
            "stable": self.stable,
        }

    def _majority(self, votes: Ints, iterations: int) -> Flags:
        return votes > floor(self.sampling.majority * iterations)

    def _ballots(self, frequent: pa.Table) -> pa.Table:
        """The votes as (iteration, candidate). Itemsets with their first become candidates."""
        cast = step("sampling/ballots", run_id=self.run_id, mined=frequent, done=self.iterations)
        ballots = self.store.arrow(cast)
        known = ballots.select(["iteration", "candidate"]).drop_null()
        first = self._enrol(ballots.filter(pc.field("candidate").is_null()))
        return pa.concat_tables([known, first.cast(known.schema)])

    def _enrol(self, ballots: pa.Table) -> pa.Table:
        """Make candidates of the itemsets of (iteration, codes), and give those votes for them."""
        new = self.store.arrow(
            step("sampling/new_candidates", ballots=ballots, first=len(self.votes))
        )
        new = new.append_column("items", labelled(new["codes"], self.selection.items["label"]))
        self.store.run(step("sampling/save_candidates", run_id=self.run_id, candidates=new))
        self.votes = np.pad(self.votes, (0, len(new)))
        self.reference = np.pad(self.reference, (0, len(new)))
        votes, iteration = flat(new["iterations"])
        return pa.table({"iteration": iteration, "candidate": np.repeat(new["candidate"], votes)})

    def _candidates(self, iteration: int) -> pa.Table:
        return self.store.arrow(
            step("sampling/candidates", run_id=self.run_id, iteration=iteration)
        )
