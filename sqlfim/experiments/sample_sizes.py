"""The sample sizes that the known bounds ask for, beside the certified rule's first look."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import ParameterError
from sqlfim.mining.condensed import condense
from sqlfim.mining.selection import Selection
from sqlfim.parameters import Only, Sampling, least_count
from sqlfim.sampling.bounds import lt_bound, mfi_bound
from sqlfim.sampling.certified import rule_for
from sqlfim.sampling.relaxed import relaxed
from sqlfim.words import plural

#: Far more baskets than any dataset has, and still a 64-bit number.
LARGEST_BOUND = 10**18


def sample_sizes(selection: Selection, sampling: Sampling) -> pa.Table:
    """Rows of (bound, sample_size, share_of_baskets, basis)."""
    if float(selection.support) == 1:
        raise ParameterError("No sample can prove a support of 100%: mine exactly.")
    lt = lt_bound(selection, sampling)
    if lt > LARGEST_BOUND:
        raise ParameterError(
            f"The LT bound is over {LARGEST_BOUND:.0e} baskets: raise --epsilon or --min-support."
        )
    first_look = rule_for(selection, sampling).needs(1, 1)

    # The MFI bound takes the logarithm of the number of maximal itemsets, so a sample's will do.
    if first_look < selection.baskets:
        answer = relaxed(selection, replace(sampling, sample_size=first_look))
    else:
        answer = selection.exact()
    least = least_count(selection.support, answer.sample_size or selection.baskets)
    frequent = answer.itemsets.filter(pc.field("count") >= least)
    maximal = len(condense(selection.store, frequent, Only.maximal))
    about = "about " if answer.sample_size else ""
    mfi_basis = f"{about}{plural(maximal, 'maximal itemset')}; for reference only"

    bounds = [
        ("LT", lt, f"a longest basket of {plural(selection.longest_basket, 'item')}"),
        ("MFI", mfi_bound(selection, sampling, maximal, balanced=False), mfi_basis),
        ("MFI, balanced", mfi_bound(selection, sampling, maximal, balanced=True), mfi_basis),
        ("certified", first_look, "the first look; the sample grows with the itemsets it shows"),
    ]
    names, sizes, bases = map(list, zip(*bounds, strict=True))
    shares = [size / selection.baskets for size in sizes]
    return pa.table(
        {"bound": names, "sample_size": sizes, "share_of_baskets": shares, "basis": bases}
    )
