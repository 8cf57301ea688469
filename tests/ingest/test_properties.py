"""Random baskets, written in each layout and format, read back as they were."""

import csv
import gzip
import io
import json
import random
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sqlfim.errors import InputError

pytestmark = pytest.mark.usefixtures("small_batches")

AWKWARD = ["007", "7", "1e5", "NA", "a,b", 'say "hi"', "two\nlines", "é", "x y", "=1+1", "[red]"]


def baskets_for(seed, labels=None):
    rng = random.Random(seed)
    labels = labels or [*AWKWARD, *(f"i{n}" for n in range(120))]
    return rng, [rng.choices(labels, k=rng.randint(1, 9)) for _ in range(150)]


def expected(baskets):
    return [sorted(set(map(str, basket))) for basket in baskets]


def written(rows, rng):
    text = io.StringIO()
    options = {"delimiter": rng.choice(",;\t|"), "lineterminator": rng.choice(["\n", "\r\n"])}
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def parquet(table):
    pq.write_table(table, sink := io.BytesIO(), row_group_size=130)
    return sink.getvalue()


@pytest.mark.parametrize("order", ["grouped", "shuffled", "one late row"])
@pytest.mark.parametrize("ids", ["dense", "sparse", "text", "numbers then text"])
@pytest.mark.parametrize("form", ["csv", "parquet", "reader"])
def test_long(load, memory, order, ids, form):
    rng, baskets = baskets_for(order + ids + form, range(200) if ids == "dense" else None)
    name = {
        "dense": lambda n: 500 - n,
        "sparse": lambda n: n * 10**12,
        "text": lambda n: f"T{n}",
        "numbers then text": lambda n: str(n) if n < 100 else f"0{n - 100}",
    }[ids]
    rows = [(name(n), item) for n, basket in enumerate(baskets) for item in basket]
    if order == "shuffled":
        rng.shuffle(rows)
    if order == "one late row":
        rows.append((rows[0][0], rows[-1][1]))
    truth = {}
    for key, item in rows:
        truth.setdefault(key, []).append(item)
    table = pa.table(list(map(list, zip(*rows, strict=True))), ["order_id", "product"])
    source = {
        "csv": written([table.column_names, *rows], rng),
        "parquet": parquet(table),
        "reader": table.to_reader(50),
    }[form]

    assert load(source) == expected(truth.values())
    assert load.last.tally["repeats"] == len(rows) - len(set(rows))
    counts = Counter(str(item) for _, item in set(rows))
    assert dict(memory.sql("SELECT item, count FROM sqlfim.items").fetchall()) == counts
    stored = dict(memory.sql("SELECT basket, items FROM sqlfim.baskets").fetchall())
    assert stored == dict(zip(map(str, truth), expected(truth.values()), strict=True))


@pytest.mark.parametrize("seed", range(4))
def test_lines(load, seed):
    rng, baskets = baskets_for(seed)
    assert load(written(baskets, rng)) == expected(baskets)
    rng, baskets = baskets_for(seed, range(300))
    text = "".join(" ".join(map(str, basket)) + " \n" for basket in baskets)
    assert load(gzip.compress(text.encode()), "data.dat.gz") == expected(baskets)


@pytest.mark.parametrize("seed", range(2))
def test_lists(load, seed):
    rng, baskets = baskets_for(seed)
    truth = expected(baskets)
    assert load(baskets) == load(set(basket) for basket in baskets) == truth
    assert load(parquet(pa.table({"things": baskets}))) == truth
    assert load("\n".join(map(json.dumps, baskets)), "data.jsonl") == truth
    records = [{"id": n, "items": basket} for n, basket in enumerate(baskets)]
    assert load("\n".join(map(json.dumps, records)), "data") == truth
    assert load(json.dumps(records, indent=1), "data.json") == truth
    for spelled in (json.dumps, repr):
        rows = [("id", "items"), *enumerate(map(spelled, baskets))]
        assert load(written(rows, rng)) == truth


@pytest.mark.parametrize("early", [[1, 2], ["a", "2024-01-31"], []])
@pytest.mark.parametrize(
    ("late", "labels"),
    [
        (["2024-01-31T00:00:00"], ["2024-01-31T00:00:00"]),
        ([2.0, 2.5, "x", True], ["2", "2.5", "True", "x"]),
        ([2**70, None], [str(2**70)]),
        ([None, 3], ["3"]),
        ([None, "c"], ["c"]),
        (None, []),
    ],
)
def test_json_lines_whose_types_change(load, early, late, labels):
    baskets = [early] * 300 + [late] + [early] * 300
    truth = expected([early] * 300 + [labels] + [early] * 300)
    assert load("\r\n".join(map(json.dumps, baskets)), "data.jsonl") == truth
    records = [{"id": n, "items": basket} for n, basket in enumerate(baskets)]
    assert load("\n".join(map(json.dumps, records)), "data.jsonl") == truth


def test_json_with_half_a_character_is_refused(load):
    with pytest.raises(InputError, match="surrogates"):
        load('["a"]\n["\\ud83d"]', "data.jsonl")


def test_categorical(load):
    rng, _ = baskets_for("categorical")
    names, answers = ["colour", "size", "note"], ["a,b", "007", "é", 'say "hi"', ""]
    rows = [[rng.choice(answers[:4]), *rng.choices(answers, k=2)] for _ in range(300)]
    truth = expected([f"{n}={v}" for n, v in zip(names, row, strict=True) if v] for row in rows)
    assert load(written([names, *rows], rng), layout="categorical", header=True) == truth


@pytest.mark.parametrize(
    ("yes", "no"), [("1", "0"), ("True", "False"), ("yes", "NO"), ("x", ""), ("3", "0.0")]
)
def test_onehot(load, yes, no):
    labels = ["milk", "bread", "a,b", "007", "jam", "tea", "egg"]
    rng, baskets = baskets_for(yes, labels)
    baskets[5] = []
    rows = [[n, *(yes if item in b else no for item in labels)] for n, b in enumerate(baskets)]
    assert load(written([["ID", *labels], *rows], rng)) == expected(baskets)
