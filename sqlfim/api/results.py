"""What can be asked of a run's or a stream's itemsets."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyRelation

from sqlfim.analysis.family import Family
from sqlfim.analysis.itemsets import for_mlxtend, itemsets
from sqlfim.analysis.questions import ItemsetQuestion, RecommendQuestion, RuleQuestion
from sqlfim.analysis.rules import rules
from sqlfim.kinds import Items, Share, whole_number
from sqlfim.store.store import Store

if TYPE_CHECKING:
    import pandas as pd


class Results(ABC):
    """The verbs that runs and streams share."""

    store: Store

    @abstractmethod
    def summary(self) -> str:
        """What was found, and how far it can be trusted."""

    @property
    @abstractmethod
    def _family(self) -> Family: ...

    def itemsets(
        self,
        *,
        closed: bool = False,
        maximal: bool = False,
        generators: bool = False,
        contains: Items | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        segment: str | None = None,
    ) -> DuckDBPyRelation:
        """The itemsets, the most frequent first. The options are those of `sqlfim itemsets`."""
        asked = ItemsetQuestion.among(locals())
        sizes = asked.min_size, asked.max_size
        return itemsets(self._family, asked.kind, asked.contains, sizes, asked.segment)

    def rules(
        self,
        *,
        min_confidence: Share | None = None,
        min_lift: float | str | None = None,
        antecedent: Items | None = None,
        consequent: Items | None = None,
        max_consequent: int | None = None,
        non_redundant: bool = False,
        significant: bool = False,
        alpha: Share | None = None,
        sort: str | None = None,
        segment: str | None = None,
        max_rules: int | None = None,
    ) -> DuckDBPyRelation:
        """Association rules with their measures. The options are those of `sqlfim rules`."""
        question = RuleQuestion.among(locals())
        return rules(self._family, question, question.segment)

    def recommend(
        self,
        items: Any,
        *,
        min_confidence: Share | None = None,
        min_lift: float | str | None = None,
        sort: str | None = None,
        segment: str | None = None,
        limit: int | None = None,
        **options: Any,
    ) -> DuckDBPyRelation:
        """Items that a basket lacks, ranked, each with the best rule that leads to it.

        `items` is one basket, such as `["milk", "eggs"]`, or many: a list of lists, a table or a
        `Path`, read with the `options` of `load`. `limit` is for each basket.
        """
        from sqlfim.analysis.recommendations import recommend

        question = RecommendQuestion.among(locals())
        limit = None if limit is None else whole_number(limit, "--limit", 0)
        return recommend(self._family, items, options, question, question.segment, limit)

    def to_mlxtend(self, *, segment: str | None = None) -> "pd.DataFrame":
        """The pandas frame of `support` and `itemsets` that mlxtend's `association_rules` takes."""
        return for_mlxtend(self._family, segment)
