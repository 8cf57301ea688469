"""Work that is larger than the memory limit goes to disk, and gives the same answer."""

from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa
from oracle import counts

import sqlfim

KINDS, COPIES, LENGTH = 2000, 500, 24


def test_a_run_past_the_memory_limit_spills_and_is_right(path):
    rng = np.random.default_rng(1)
    kinds = np.array([rng.choice(2000, LENGTH, replace=False) for _ in range(KINDS)], np.int32)
    items = pa.FixedSizeListArray.from_arrays(np.tile(kinds.ravel(), COPIES), LENGTH)
    spill, spilled = Path(f"{path}.tmp"), []

    def look(_):
        spilled.extend(spill.glob("*"))

    with sqlfim.connect(path, memory_limit="80MB", threads=1) as db:
        db.load(
            pa.table({"items": items, "shop": np.ones(len(items), int)}), item="items", keep="shop"
        )
    with sqlfim.connect(path, memory_limit="80MB", threads=1, trace=look) as db:
        # The chosen baskets are copied for the miner, and their 24 million items alone take 96 MB.
        found = counts(db.mine(min_count=4 * COPIES, max_size=2, where="shop = 1").itemsets())

    baskets = [sorted(map(str, kind)) for kind in kinds]
    held = Counter(each for b in baskets for size in (1, 2) for each in combinations(b, size))
    assert found == {each: COPIES * count for each, count in held.items() if count >= 4}
    assert spilled and not spill.exists()
