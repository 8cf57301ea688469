"""What can be asked of a run's or a stream's itemsets."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from sqlfim.analysis.family import Family
from sqlfim.analysis.itemsets import for_mlxtend, itemsets_of
from sqlfim.analysis.questions import ItemsetQuestion, RecommendQuestion, RuleQuestion, Segmented
from sqlfim.analysis.result import Result
from sqlfim.analysis.rules import rules
from sqlfim.kinds import Items, Share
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
        contains_any: Items | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        sort: str | None = None,
        segment: str | None = None,
        limit: int | None = None,
    ) -> Result:
        """The itemsets, the most frequent first. The options are those of `sqlfim itemsets`."""
        question = ItemsetQuestion.among(locals())
        return itemsets_of(self._family, question, limit)

    def rules(
        self,
        *,
        min_confidence: Share | None = None,
        min_lift: float | str | None = None,
        min_count: int | None = None,
        antecedent: Items | None = None,
        antecedent_any: Items | None = None,
        max_antecedent: int | None = None,
        consequent: Items | None = None,
        consequent_any: Items | None = None,
        max_consequent: int | None = None,
        non_redundant: bool = False,
        significant: bool = False,
        productive: bool = False,
        alpha: Share | None = None,
        sort: str | None = None,
        segment: str | None = None,
        max_rules: int | None = None,
        limit: int | None = None,
    ) -> Result:
        """Association rules with their measures. The options are those of `sqlfim rules`."""
        question = RuleQuestion.among(locals())
        return rules(self._family, question, limit)

    def recommend(
        self,
        items: Any = None,
        *,
        baskets: Any = None,
        min_confidence: Share | None = None,
        min_lift: float | str | None = None,
        min_count: int | None = None,
        sort: str | None = None,
        fill: bool = False,
        segment: str | None = None,
        limit: int | None = None,
        **reading: Any,
    ) -> Result:
        """Items that a basket lacks, ranked, each with the best rule that leads to it.

        Give the `items` of one basket, such as `["milk", "eggs"]`, or many `baskets` in any form
        that `load` takes, with its options for `reading` them. `limit` is for each basket.
        """
        from sqlfim.analysis.carts import carts_of
        from sqlfim.analysis.recommendations import recommend

        question, family = RecommendQuestion.among(locals()), self._family
        return recommend(family, carts_of(family, items, baskets, reading), question, limit)

    def to_mlxtend(self, *, segment: str | None = None) -> "pd.DataFrame":
        """The pandas frame of `support` and `itemsets` that mlxtend's `association_rules` takes."""
        return for_mlxtend(self._family, Segmented.of(segment=segment).segment)
