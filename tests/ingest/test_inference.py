"""Files that come with no options are read rightly, or the load asks and offers the right way."""

import csv
import io
import random
import shlex
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from oracle import shared

from sqlfim import InputError
from sqlfim.ingest import DoubtError
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.reading import read

MISREAD = Path(__file__).with_name("misread")
BY_POSITION = {"basket": 1, "item": 2}
LOADS, MAY_ASK = False, True


@pytest.mark.parametrize(
    ("file", "options", "size", "may_ask"),
    [
        ("r_rownames.csv", {}, (40, 10), LOADS),
        ("one_title_padded.csv", {}, (40, 10), MAY_ASK),
        ("quote_in_header.csv", {"layout": "lines", "header": True, "basket": 1}, (600, 10), LOADS),
        ("quote_in_header.csv", {}, (600, 10), MAY_ASK),
        ("ratings_noheader.tsv", {}, (10, 29), MAY_ASK),
        ("quest.data", {}, (30, 12), MAY_ASK),
        ("answers_noheader.data", {}, (60, 20), MAY_ASK),
        ("names_and_flags.csv", {}, (5, 3), MAY_ASK),
        ("side_notes.csv", {}, (4, 3), MAY_ASK),
        ("long_noheader.csv", BY_POSITION, (31, 9), LOADS),
        ("long_header_midfile.csv", BY_POSITION, (6, 8), LOADS),
        ("webshop_till.csv", {}, (12, 10), MAY_ASK),
        ("webshop_online.csv", {}, (12, 10), MAY_ASK),
        ("webshop_id_only.csv", {}, (12, 10), MAY_ASK),
        ("shop.arff", {}, (6, 60), LOADS),
        ("utility.txt", {}, (3, 4), LOADS),
        ("orange.tab", {}, (4, 3), MAY_ASK),
        ("orange.basket", {}, (6, 4), LOADS),
        ("remarks.txt", {}, (4, 5), LOADS),
        ("gbk.csv", {"encoding": "gbk"}, (3, 3), LOADS),
        ("null_text.csv", {}, (3, 3), LOADS),
        ("sorted_baskets.csv", {}, (100, 3), LOADS),
    ],
)
def test_shapes_that_were_once_misread(load, file, options, size, may_ask):
    path = MISREAD / file
    try:
        baskets = load(path, **options)
    except DoubtError as doubt:
        assert may_ask, doubt
        assert len(doubt.examples) == len(doubt.readings)
        for reading in reversed(doubt.readings):  # each loads, and the first is right
            baskets = load(path, **options | reading)
    assert (load.last.baskets, load.last.items) == size
    if file.startswith("webshop"):
        assert sum(map(len, baskets)) == 29
    if file == "null_text.csv":
        assert any("'NULL'" in note for note in load.last.notes)


def test_no_one_encoding_is_pressed(load):
    with pytest.raises(InputError, match=r"windows-1252.*gbk"):
        load(MISREAD / "gbk.csv")


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_records_in_a_cell_are_refused_with_the_query_that_reads_them(load, form):
    lines = '{"id": 1, "tags": [{"id": 4, "name": "rye"}, {"id": 7, "name": "jam"}]}\n'
    lines += '{"id": 2, "tags": [{"id": 4, "name": "rye"}]}\n{"id": 3, "tags": []}\n'
    source = lines if form == "jsonl" else MISREAD / "objects_in_cell.csv"
    with pytest.raises(InputError, match="lists of records") as refusal:
        load(source, "it's.jsonl", layout="list", item="tags")
    _, query = shlex.split(str(refusal.value).splitlines()[-1])
    assert load(None, query=query) == [["jam", "rye"], ["rye"], []]


def test_a_table_with_numbers_is_offered_as_categorical(load):
    with pytest.raises(DoubtError) as doubt:
        load(shared("files/adult.csv.gz"))
    assert doubt.value.readings[0] == {"layout": "categorical"}
    assert "['age=39', 'workclass=State-gov'" in str(doubt.value)


@pytest.mark.parametrize("name", ["chess", "connect", "mushroom", "retail", "T10I4D100K"])
def test_fimi_files_are_lines_even_where_rectangular(memory, name):
    assert read(memory.store, shared(f"fimi/{name}.dat.gz"), ReadOptions()).plan.layout == "lines"


@pytest.mark.parametrize(
    ("text", "first_basket"),
    [
        ("0,1,2\n5,7,\n8,9,3\n5,,\n", ["5", "7"]),
        ("id,items\n1,milk tea\n2,tea\n3,gin tea\n", ["milk", "tea"]),
        ("id,items\n1,milk|tea\n2,tea\n3,gin\n4,jam\n", ["milk", "tea"]),
        ("".join(f"{n // 2}::{100 + n * 7 % 9}::{n % 5}\n" for n in range(30)), ["100", "107"]),
        (
            "Bon;Ware;Menge\n" + "".join(f"{n // 2};{'abc'[n % 3]};1\n" for n in range(30)),
            ["a", "b"],
        ),
        (
            "line_nr,Transaction,Customer,Item\n"
            + "".join(f"{n},{n},{n // 2},{'abc'[n % 3]}\n" for n in range(30)),
            ["a", "b"],
        ),
        ("Goods bought,\n" + "milk,tea\ntea\ngin,tea,jam\n" * 10, ["milk", "tea"]),
    ],
    ids=["pandas", "spaces", "few lists", "colons", "unknown names", "line ids", "one word"],
)
def test_the_first_offer_is_right(load, text, first_basket):
    with pytest.raises(DoubtError) as doubt:
        load(text)
    assert load(text, **doubt.value.readings[0])[0] == first_basket


@pytest.mark.parametrize(
    ("text", "options", "first_basket"),
    [
        ('Transaction,Items\n1,"tea, green"\n1,jam\n2,jam\n2,gin\n', {}, ["jam", "tea, green"]),
        ("id,101,102,103,104\n1,2,0,0,3\n2,0,2,5,0\n3,0,0,4,0\n", {}, ["101", "104"]),
        ("apple,date,store\n1,1,1\n0,1,0\n", {}, ["apple", "date", "store"]),
        ('"order" "item"\n"1" 7 "a"\n"2" 7 "b"\n"3" 8 "a"\n', {}, ["a", "b"]),
        (
            "order,item,user,shop\n1,a,5,x\n1,b,5,x\n2,a,5,x\n",
            {"keep": ["user", "shop"]},
            ["a", "b"],
        ),
        ("nr,ware,shop\n1,a,x\n1,b,x\n2,a,x\n", {"layout": "long", "keep": "shop"}, ["a", "b"]),
        ("['a', 'b']\n['b', 'c', 'd']\n", {}, ["a", "b"]),
    ],
    ids=[
        "plural",
        "numbers as names",
        "fruit",
        "row names",
        "kept ids",
        "two columns",
        "printed lists",
    ],
)
def test_plain_files_load_without_a_question(load, text, options, first_basket):
    assert load(text, "data.txt", **options)[0] == first_basket


def rows_of(header, row, rows=40):
    return header + "".join(row(n) + "\n" for n in range(rows))


def three_goods(n):
    return ",".join(random.Random(n).sample(["milk", "tea", "jam", "rye", "gin", "ham"], 3))


@pytest.mark.parametrize(
    ("text", "sign", "first_offer"),
    [
        ("1,0,1\n1,1,0\n", "only flags", {"layout": "onehot", "header": False}),
        (
            rows_of("", lambda n: f"{n + 1},{n % 7}" + f",{(n + 3) % 7}" * (n % 2)),
            "come once",
            {"layout": "lines", "basket": "1"},
        ),
        (
            rows_of("", lambda n: f"{n * 7 % 37},{n * 11 % 97},{n * n % 3 + 50}", 400),
            "of its own",
            {"basket": "1", "item": "2"},
        ),
        (rows_of("a,b,c\n", three_goods), "share their items", {"layout": "lines", "header": True}),
        (rows_of("a,b,c\n", lambda n: "no,no,no" if n % 4 else "yes,no,yes"), "are empty", None),
        (
            rows_of("order,item\n", lambda n: f"{'' if n % 4 else n // 8},i{n % 7}"),
            "no basket id",
            None,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_the_question_names_the_sign(load, text, sign, first_offer):
    with pytest.raises(DoubtError, match=sign) as doubt:
        load(text)
    assert first_offer in (None, doubt.value.readings[0])


def test_a_cell_that_spoils_a_onehot_table_is_named(load):
    with pytest.raises(DoubtError, match="Column 'b' holds '#N/A'"):
        load("id,a,b,c\n1,1,0,1\n2,0,#N/A,1\n3,1,1,0\n")


# fmt: off
GOODS = [
    "milk", "bread", "butter", "green tea", "gin", "tonic", "eggs", "jam", "rye", "oats", "plums",
    "limes", "ham", "kale", "figs", "rice", "olive oil", "salt", "soap", "beer", "7 up", "honey",
]
# fmt: on
LAYOUTS = ["lines", "padded", "long", "list", "onehot", "categorical"]
TITLES = [[["Sales report"], []], [["Corner shop"], ["Exported: 2024-01-31"]]]


def random_file(rng, layout, header, row_numbers, title, extras, size):
    """The text of some random baskets, the baskets, and how many rows they take."""
    catalogue = rng.choice(
        [GOODS, [f"P{n:03}" for n in range(60)], list(map(str, range(100, 300)))]
    )
    catalogue = rng.sample(catalogue, 12) if layout == "onehot" else catalogue
    weights = [1 / (rank + 2) for rank in range(len(catalogue))]
    baskets = [
        list(dict.fromkeys(rng.choices(catalogue, weights, k=rng.randint(1, 6))))
        for _ in range(size)
    ]
    spelling = rng.choice(["{}", "T{}", "A-{:06}"])
    ids = [spelling.format(5000 + 3 * n) for n in range(size)]
    key = rng.choice(["order_id", "Transaction", "InvoiceNo", "Basket ID"])
    has_ids = rng.random() < 0.5
    width = max(map(len, baskets))
    if layout == "lines":
        names, rows = ["items"], [[basket] for basket in baskets]
    elif layout == "padded":
        names = [f"Item {n + 1}" for n in range(width)]
        rows = [[basket + [""] * (width - len(basket))] for basket in baskets]
    elif layout == "long":
        names, has_ids = [rng.choice(["product", "Item", "SKU", "product_name"])], True
        rows = [[[item] for item in basket] for basket in baskets]
    elif layout == "list":
        spelled = rng.choice([",".join, "|".join, repr])
        names, rows = ["items"], [[[spelled(basket)]] for basket in baskets]
    elif layout == "onehot":
        yes, no = rng.choice([("1", "0"), ("True", "False"), ("yes", "no")])
        names = catalogue
        rows = [[[yes if item in basket else no for item in names]] for basket in baskets]
        baskets = [[(names.index(item), None) for item in basket] for basket in baskets]
    else:
        answers = {"colour": ["red", "blue", "none"], "size": ["S", "M", "L"], "gift": ["y", "n"]}
        answers |= {"wrap": ["paper", "box", "none"], "floor": ["1", "2", "3"]}
        names = list(answers)
        rows = [[[rng.choice(values) for values in answers.values()]] for _ in baskets]
        baskets = [list(enumerate(row)) for (row,) in rows]

    # What tells of a sale stands in front, since lines of any length have no other place for it.
    details = ["date"] if layout == "categorical" else ["date", "store"]
    front = [key] * has_ids + details * extras
    table = []
    for number, (basket_id, own) in enumerate(zip(ids, rows, strict=True)):
        day = f"2024-{1 + number // 28:02}-{1 + number % 28:02}"
        told = {key: basket_id, "date": day, "store": rng.choice(["North", "South", "Web"])}
        table += [[told[name] for name in front] + row for row in own]
    if row_numbers:
        first = rng.choice([0, 1])
        front, table = ["", *front], [[n, *row] for n, row in enumerate(table, first)]
    if layout in ("onehot", "categorical"):
        # Without a header, a column is known by its position.
        called = names if header else [str(len(front) + n + 1) for n in range(len(names))]
        baskets = [[called[n] + (f"={v}" if v else "") for n, v in basket] for basket in baskets]
    top = (rng.choice(TITLES) if title else []) + ([front + names] if header else [])
    csv.writer(text := io.StringIO(), delimiter=rng.choice(",,;\t")).writerows(top + table)
    return text.getvalue(), baskets, len(table)


def baskets_read(memory, text, **options):
    chunks = read(memory.store, io.StringIO(text), ReadOptions.of(**options)).chunks(hopeful=False)
    lists = (items for chunk in chunks for items in chunk["items"].to_pylist())
    return [{item.strip() for item in items if item} for items in lists]


def outcomes(memory, seed):
    """For each kind of file: its kind, its rows, and `right`, or the place of the right offer."""
    for kind in product(LAYOUTS, *[(False, True)] * 4):
        rng = random.Random(f"{seed} {kind}")
        text, baskets, rows = random_file(rng, *kind, size=rng.choice([15, 50, 80, 200]))
        truth = list(map(set, baskets))
        try:
            outcome = "right" if baskets_read(memory, text) == truth else "misread"
        except DoubtError as doubt:
            offered = [baskets_read(memory, text, **reading) for reading in doubt.readings]
            outcome = offered.index(truth) + 1 if truth in offered else "not offered"
        yield kind, rows, outcome, text


def test_random_files_are_read_rightly_or_the_load_asks(memory):
    ordinary = Counter()
    for (_, header, *_), rows, outcome, text in outcomes(memory, seed=0):
        assert outcome in ("right", 1, 2), text[:400]
        if header and rows >= 50:
            ordinary[outcome] += 1
    assert ordinary["right"] > 0.95 * ordinary.total()
