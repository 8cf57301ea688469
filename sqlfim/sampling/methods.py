"""Carries out a sampled run, whichever its method."""

from dataclasses import replace

from sqlfim.mining.selection import Answer, Selection
from sqlfim.parameters import Method, Sampling
from sqlfim.sampling.order import SamplingFutileError
from sqlfim.sampling.relaxed import relaxed
from sqlfim.sampling.verify import verify
from sqlfim.sampling.vista import vista


def sample(selection: Selection, sampling: Sampling, run_id: int) -> Answer:
    try:
        sampled = _sampled(selection, sampling, run_id)
    except SamplingFutileError as reason:
        answer = selection.exact()
        facts = {"method": "exact", "note": f"Mined exactly: {reason}."}
        return replace(answer, facts=answer.facts | facts | {"verified": sampling.verify})
    answer = verify(selection, sampled.itemsets["codes"]) if sampling.verify else sampled
    return replace(answer, facts=answer.facts | {"sample_size": sampled.sample_size})


def _sampled(selection: Selection, sampling: Sampling, run_id: int) -> Answer:
    if float(selection.support) >= 1:
        raise SamplingFutileError("no sample can show a support of 100%")
    allowed_error = sampling.epsilon * selection.support * selection.baskets
    if allowed_error < 1 and not sampling.sample_size:
        raise SamplingFutileError("the error that --epsilon allows is less than one basket")
    if sampling.method == Method.vista:
        return vista(selection, sampling, run_id)
    if sampling.method == Method.relaxed:
        return relaxed(selection, sampling)
    from sqlfim.sampling.certified import certified  # only this needs SciPy, a slow import

    return certified(selection, sampling, run_id)
