"""`Database.findings` and `Database.compare`."""

from collections.abc import Iterable

from sqlfim.analysis.result import Result, result
from sqlfim.discovery.comparing import compare
from sqlfim.discovery.options import CompareQuestion, FindingsQuestion
from sqlfim.kinds import Share, text
from sqlfim.store.datasets import Dataset
from sqlfim.store.store import Store


class Discovering:
    """The part of `Database` that says what matters, and what differs."""

    store: Store

    def findings(
        self,
        dataset: str | None = None,
        *,
        where: str | None = None,
        level: str | Iterable[str] | None = None,
        substitutes: bool = False,
        min_count: int | None = None,
        limit: int | None = None,
    ) -> Result:
        """The families of items that go together more than the sizes of their baskets explain.

        With `substitutes`, the pairs that avoid each other. The options are those of
        `sqlfim findings`, and the result's `summary()` says what its first row means.
        """
        from sqlfim.discovery.findings import findings  # only this needs SciPy

        question = FindingsQuestion.among(locals())
        found = findings(self.store, Dataset.named(self.store, dataset), question)
        hidden = ["pair", "pair_names"] if question.substitutes else []
        return result(self.store, found.rows, found.summary, hidden=hidden, limit=limit)

    def compare(
        self,
        a: str,
        b: str | None = None,
        *,
        dataset: str | None = None,
        level: str | Iterable[str] | None = None,
        min_support: Share | None = None,
        max_size: int | None = None,
        all: bool = False,
        sort: str | None = None,
        max_itemsets: int | None = None,
        limit: int | None = None,
    ) -> Result:
        """The itemsets that differ between the baskets that pass `a` and those that pass `b`.

        Both are SQL conditions on the kept columns. Without `b`, the second group is the baskets
        for which `a` is false. The options are those of `sqlfim compare`, and `export` to a
        file that ends in `.html` writes the result as a page to explore.
        """
        question = CompareQuestion.among(locals())
        a, b = text(a, "A"), None if b is None else text(b, "B")
        comparison = compare(self.store, Dataset.named(self.store, dataset), a, b, question)

        def page(rows: Result) -> str:
            from sqlfim.report.comparisons import comparison_page  # only this needs Jinja

            return comparison_page(comparison, rows)

        return result(self.store, comparison.rows, comparison.summary, limit=limit, page=page)
