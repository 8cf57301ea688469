"""Files as people have them."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracle import shared

from sqlfim import InputError, LimitError, NotFoundError
from sqlfim.ingest import DoubtError

LONG = "order_id,product\n1,milk\n1,café\n2,milk\n3,tea\n3,milk\n"
RAGGED = "milk,café\nmilk\ntea,milk,milk\n"
ONEHOT = "id,milk,café,tea\n1,1,1,0\n2,1,0,0\n3,1,0,3\n"
BASKETS = [["café", "milk"], ["milk"], ["milk", "tea"]]

RETAIL = {"basket": "InvoiceNo", "item": "StockCode"}
MEMBERS = {"basket": ["Member_number", "Date"], "item": "itemDescription", "time": "Date"}


@pytest.mark.parametrize(
    ("file", "options", "baskets", "items", "support", "itemsets"),
    [
        ("groceries.csv", {}, 9835, 169, 0.01, 333),
        ("store_data.csv", {}, 7501, 119, 0.01, 257),
        ("Groceries_dataset.csv", MEMBERS, 14963, 167, 0.001, 750),
        ("BreadBasket_DMS.csv", {}, 9531, 95, 0.01, 63),
        ("online_retail_part.csv", RETAIL, 68, 612, 0.1, 9),
        ("online_retail.parquet", RETAIL, 25900, 4070, 0.01, 1087),
        ("basket_analysis.csv", {}, 999, 16, 0.1, 169),
        ("mushrooms.csv", {}, 8124, 119, 0.4, 565),
        ("fruithut.txt.gz", {}, 181970, 1265, 0.001, 2763),
    ],
)
def test_public_files(db, file, options, baskets, items, support, itemsets):
    loaded = db.load(shared(f"files/{file}"), **options)
    assert (loaded.baskets, loaded.items) == (baskets, items)
    assert len(db.mine(min_support=support).itemsets()) == itemsets


@pytest.mark.parametrize("clean", [LONG, RAGGED, ONEHOT], ids=["long", "ragged", "onehot"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , "),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace("\n", "\n\n , \n,,,,,\n"),
        lambda text: text.replace("é", "e\u0301"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: "# Exported: 2024-01-31\n" + text,
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: '"' + text.rstrip().replace(",", '", "').replace("\n", '"\n"') + '"',
    ],
)
def test_variants_read_as_the_clean_file(load, clean, change):
    assert load(change(clean)) == BASKETS


@pytest.mark.parametrize("clean", [LONG, ONEHOT])
def test_title_repeated_header_and_totals(load, clean):
    header, first, rest = clean.split("\n", 2)
    totals = "Total," + ",".join("9" * header.count(","))
    text = f"Sales report,\nExported,2024-01-31\n\n{header}\n{first}\n{header}\n{rest}{totals}\n"
    assert load(text) == BASKETS
    assert [load.last.tally[kind] for kind in ("title", "header", "totals")] == [2, 1, 1]


@pytest.mark.parametrize("start", ["", " ", "\ufeff"])
def test_the_header_of_a_second_file_in_one_is_found(load, small_batches, start):
    first, second = ("".join(f"{n},milk\n" for n in range(at, at + 300)) for at in (0, 300))
    header = "order_id,product"
    assert load(f"{header}\n{first}{start}{header}\n{second}") == [["milk"]] * 600


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "utf-16-be"])
def test_encodings_are_named_and_never_guessed(load, encoding):
    with pytest.raises(InputError, match="--encoding"):
        load(LONG.encode(encoding))
    assert load(LONG.encode(encoding), encoding=encoding) == BASKETS


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("1,milk\n1,café\n2,milk\n3,tea\n3,milk\n", {"basket": "1", "item": "2"}),
        ("al,milk\nal,café\nbo,milk\ncy,tea\ncy,milk\n", {"basket": "1", "item": "2"}),
        (LONG.replace("order_id,product", "nr,ware"), {"basket": "nr", "item": "ware"}),
        ("T1,milk,café\nT2,milk\nT3,tea,milk\n", {"layout": "lines", "basket": "1"}),
        ("Sales report\n\n" + RAGGED, {"skip": 1}),
        ("Sales export 2024\n" + RAGGED, {"skip": 1}),
        ("Corner shop,,\nPeriod: March,,\n" + RAGGED, {"skip": 2}),
        ("Till 3 on 2024-01-31\n\n" + RAGGED + "\n", {"skip": 1}),
        ("What we sold in the spring\n" + RAGGED, {"skip": 1}),
        ("milk café\nmilk\ntea milk\n", {"separator": " "}),
    ],
)
def test_doubt_loads_nothing_and_offers_the_right_reading(load, text, reading):
    with pytest.raises(DoubtError) as doubt:
        load(text)
    assert doubt.value.readings[0] == reading
    assert load(text, **reading) == BASKETS


def test_two_columns_of_numbers_are_not_taken_for_baskets(load):
    with pytest.raises(DoubtError):
        load("1 2\n1 3\n2 1\n", "data.dat")
    with pytest.raises(DoubtError):
        load([(1, "milk"), (1, "tea")])


def test_column_names_match_however_they_are_cased(load):
    text = LONG.replace("order_id,product", " Order ID ,WARE")
    assert load(text, basket="order_id", item="ware") == BASKETS
    with pytest.raises(NotFoundError, match="Did you mean 'WARE'"):
        load(text, basket="order_id", item="wares")


def test_labels_stay_as_written(load):
    labels = ["007", "7", "1e5", "1.10", "NA", "True"]
    assert load("order,item\n" + "".join(f"1,{label}\n" for label in labels)) == [sorted(labels)]
    assert load("p q q\np q\np\n", "data.txt") == [["p", "q"], ["p", "q"], ["p"]]


def test_lists_in_cells(load):
    assert load('id,items\n1,"milk, café"\n2,milk\n3,"tea,milk"\n') == BASKETS
    assert load('"milk,café"\nmilk\n"tea,milk"\n') == BASKETS
    assert load("id,items\n1,milk/café\n", layout="list", list_separator="/") == BASKETS[:1]


def test_data_frames(load):
    coded = pd.DataFrame({"order": [1, 1, 2, None], "item": [101, 102, None, 101]})
    assert load(coded) == [["101", "102"], []]
    assert (load.last.tally["no_id"], load.last.tally["no_item"]) == (1, 1)
    assert load(pd.DataFrame([["a", "b", "c"], ["a", None, np.nan]])) == [["a", "b", "c"], ["a"]]
    assert load([["a", "", None, np.nan, 1], [], [2.0]]) == [["1", "a"], [], ["2"]]
    long = pd.read_csv(io.StringIO(LONG))
    assert load(pd.crosstab(long["order_id"], long["product"])) == BASKETS
    assert load(long.astype("category")) == load(pl.from_pandas(long)) == BASKETS
    assert load(pl.DataFrame({"items": BASKETS})) == load(pd.Series(BASKETS)) == BASKETS


def test_words_above_numbers_may_be_a_title(load):
    with pytest.raises(DoubtError, match="--skip 1"):
        load("Store 5\n1 2 5\n2 3\n5\n", "data.dat")


@pytest.mark.parametrize(
    "first", ["whole milk", "organic whole milk,rye bread", "7 up", "a,b,long life rye bread"]
)
def test_a_first_basket_of_rare_items_is_no_title(load, first):
    assert load(f"{first}\n{RAGGED}") == [first.split(","), *BASKETS]


@pytest.mark.parametrize("header", ["id,items", "items", "Customer,Product,Date", "id,milk,tea"])
def test_a_header_alone_is_no_basket(load, header):
    with pytest.raises(InputError, match="holds no baskets"):
        load(header + "\n")


@pytest.mark.parametrize("visit", ["cart,home", "home,products"])
def test_one_word_like_a_column_makes_no_header(load, visit):
    assert load(visit + "\n") == [visit.split(",")]


def test_dates_are_not_items_for_want_of_another_column(load):
    with pytest.raises(DoubtError, match="order_id, date"):
        load("order_id,date\n1,2024-03-13\n1,2024-03-13\n2,2024-03-14\n")


def test_a_row_of_units_and_labels_that_look_alike(load):
    assert load(ONEHOT.replace("\n", "\n,-,-,-\n", 1)) == BASKETS
    assert load.last.tally["no_id"] == 1
    load([["fig", "\ufb01g"]])
    assert load.last.tally["alike"] == 1


def test_excel(load):
    pytest.importorskip("openpyxl")
    pd.read_csv(io.StringIO(LONG)).to_excel(book := io.BytesIO(), index=False, startrow=2)
    assert load(book.getvalue(), "data.xlsx") == BASKETS


def test_spmf_names(load):
    text = "@CONVERTED_FROM_TEXT\n@ITEM=1=milk, whole\n@ITEM=2=tea\n1 2\n# note\n1 3 2\n2\n"
    assert load(text, "data.txt") == [["milk, whole", "tea"], ["3", "milk, whole", "tea"], ["tea"]]


def test_case_is_reported_or_folded(load):
    baskets = [["Milk", "milk"], ["milk"]]
    assert load(baskets) == baskets
    assert "--fold-case" in str(load.last)
    assert load(baskets, fold_case=True) == [["milk"], ["milk"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no baskets"),
        (f"```csv\n{LONG}```\n", "code fence"),
        ("order_id,product\n", "no baskets"),
        (LONG + "4,jam,extra\n", "3 fields"),
        (LONG + '4,"jam\n5,tea\n', "quote"),
        (b"PAR1 and no more", "Cannot read"),
    ],
)
def test_bad_files_are_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_limits(load):
    with pytest.raises(LimitError, match="100,000"):
        load([range(100_001)])
    with pytest.raises(LimitError, match="16 MB"):
        load("a,b\n" * 100_000 + "x" * (21 << 20))
