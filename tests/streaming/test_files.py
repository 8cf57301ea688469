"""Files are known by their content. Each case holds for `load --append` and `stream` alike."""

import gzip
import os
import random
import shutil
import warnings
from collections import Counter
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import counts

import sqlfim
from sqlfim import ConflictError, DataWarning, InputError
from sqlfim.ingest.known import snapshots

LINES = {"layout": "lines", "separator": ","}
LONG = {"basket": "order", "item": "item"}


def lines(first, last):
    return "".join(f"milk,n{at}\n" for at in range(first, last))


def baskets_of(text):
    return Counter(tuple(sorted(line.split(","))) for line in text.splitlines())


class Taker:
    """A dataset or a stream that takes files, and tells which baskets it has."""

    def __init__(self, db, kind):
        self.db, self.kind, self.said = db, kind, ""

    def take(self, source, **options):
        with warnings.catch_warnings(record=True, action="always", category=DataWarning) as caught:
            if self.kind == "dataset":
                is_there = len(self.db.info()["datasets"]) > 0
                self.db.load(source, name="t", append=is_there, **options)
            else:
                self.db.stream("t", min_support=0.5, window=10**6).feed(source, **options)
        self.said = "\n".join(str(warning.message) for warning in caught)
        return self.baskets()

    def baskets(self):
        if self.kind == "dataset":
            rows = self.db.sql("SELECT items FROM sqlfim.baskets").fetchall()
            return Counter(tuple(items) for (items,) in rows)
        labels = dict(self.db.sql("SELECT code, label FROM sqlfim_store.stream_items").fetchall())
        stored = self.db.sql("SELECT head, tail FROM sqlfim_store.stream_baskets").fetchall()
        codes = ([code for code in range(64) if head >> code & 1] + tail for head, tail in stored)
        return Counter(tuple(sorted(map(labels.get, basket))) for basket in codes)


@pytest.fixture(params=["dataset", "stream"])
def taker(request, memory):
    yield Taker(memory, request.param)
    memory.drop(**{request.param: "t"})


@pytest.fixture
def log(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs" / "log"


def grow(file, text):
    with file.open("a") as end:
        end.write(text)


def test_a_log_counts_once_as_it_is_copied_grows_rotates_and_is_gzipped(taker, log):
    everything = log.parent / "*"
    log.write_text(lines(0, 100))
    taker.take(log, **LINES)
    shutil.copy(log, log.with_name("backup"))
    grow(log, lines(100, 120))
    rotated = log.rename(log.with_name("log.1"))
    log.write_text(lines(120, 170))
    assert taker.take(everything, **LINES) == baskets_of(lines(0, 170))
    assert "Passed over 1 file" in taker.said
    assert "new in 1 file" in taker.said

    log.with_name("log.2.gz").write_bytes(gzip.compress(rotated.read_bytes()))
    rotated.unlink()
    log.with_name("older backup").write_text(lines(0, 60))
    assert taker.take(everything, **LINES) == baskets_of(lines(0, 170))
    assert "Passed over 4 files" in taker.said
    assert "log.2.gz" in taker.said
    assert taker.take(log, again=True, **LINES) == baskets_of(lines(0, 170) + lines(120, 170))


def test_a_file_that_came_compressed_is_known_unpacked_and_copies_in_one_source_count_once(
    taker, log
):
    for name in ("a.gz", "b.gz"):
        log.with_name(name).write_bytes(gzip.compress(lines(0, 5).encode()))
    assert taker.take(log.parent, **LINES) == baskets_of(lines(0, 5))
    log.write_text(lines(0, 7))
    for name in ("a.gz", "b.gz"):
        log.with_name(name).unlink()
    assert taker.take(log, **LINES) == baskets_of(lines(0, 7))


def test_a_copy_may_be_the_one_that_grows(taker, log):
    for name in "ab":
        log.with_name(name).write_text(lines(0, 30) + "milk,bre")
    taker.take(log.parent, **LINES)
    grow(log.with_name("b"), "ad\n")
    assert taker.take(log.parent, **LINES) == baskets_of(lines(0, 30) + "milk,bread")


def test_a_last_line_counts_at_once_and_is_completed_later(taker, log):
    log.write_text("tea,jam\nmilk,bre")
    assert taker.take(log, **LINES) == baskets_of("tea,jam\nmilk,bre")
    grow(log, "ad")
    assert taker.take(log, **LINES) == baskets_of("tea,jam\nmilk,bread")
    grow(log, "\ngin\n")
    assert taker.take(log, **LINES) == baskets_of("tea,jam\nmilk,bread\ngin")


def test_orders_gain_rows_and_half_an_id_leaves_no_trace(taker, log):
    log.write_text("order,item\n101,tea\n102,milk\n")
    taker.take(log, **LONG)
    grow(log, "102,bread\n101,jam\n10")
    taker.take(log, **LONG)
    grow(log, "2,gin\n")
    taker.take(log, **LONG)
    grow(log, "103,tonic\n")
    assert taker.take(log, **LONG) == baskets_of("jam,tea\nbread,gin,milk\ntonic")


def test_a_log_may_be_rotated_in_the_middle_of_an_order(taker, log):
    log.write_text("order,item\n1,tea\n")
    taker.take(log, **LONG)
    grow(log, "2,milk\n")
    log.rename(log.with_name("log.1"))
    log.write_text("order,item\n2,bread\n3,gin\n")
    assert taker.take(log.parent, **LONG) == baskets_of("tea\nbread,milk\ngin")


def test_ids_that_start_again_need_ids_repeat(taker, log):
    log.write_text("order,item\n1,tea\n2,milk\n")
    taker.take(log, **LONG)
    (next_day := log.with_name("next")).write_text("order,item\n1,gin\n2,jam\n")
    with pytest.raises(ConflictError, match="--ids-repeat"):
        taker.take(next_day, **LONG)
    assert taker.take(next_day, ids_repeat=True, **LONG) == baskets_of("tea\nmilk\ngin\njam")


def test_a_half_line_that_cannot_be_read_waits(taker, log):
    log.write_text("tea,jam\n")
    taker.take(log, **LINES)
    grow(log, 'gin\nmilk,"rye bre')
    assert taker.take(log, **LINES) == baskets_of("tea,jam\ngin")
    assert "not whole yet" in taker.said
    grow(log, 'ad"\n')
    assert taker.take(log, **LINES) == baskets_of("tea,jam\ngin\nmilk,rye bread")


@pytest.mark.parametrize(
    "second",
    ["a,b\n" * 50, "a,b\n" * 150, "a,b\n" * 99 + "a,c\n", "a,b\n" * 50 + "a,c\n" + "a,b\n" * 49],
    ids=["shorter", "longer", "end", "middle"],
)
def test_files_that_are_merely_alike_are_two(taker, log, second):
    log.write_text("a,b\n" * 100)
    taker.take(log, **LINES)
    log.with_name("other").write_text(second)
    assert taker.take(log.parent, **LINES) == baskets_of("a,b\n" * 100 + second)


@pytest.mark.parametrize(
    ("first", "second", "options", "both"),
    [
        ("milk\n", "milk,bread\n", LINES, "milk\nbread,milk"),
        ("order,item\n1,milk\n", "order,item\n2,milk\n3,tea\n", LONG, "milk\nmilk\ntea"),
    ],
)
def test_another_file_under_the_same_name_is_new(taker, log, first, second, options, both):
    for text in (first, second):
        log.write_text(text)
        found = taker.take(log, **options)
    assert found == baskets_of(both)


def test_a_second_feeder_of_a_file_is_stopped(db, log):
    log.write_text("a,b\n" * 20)
    stream = db.stream("s", min_support=0.5, window=100)
    with pytest.raises(ConflictError, match="Another process"):
        stream.feed(
            log, batch_size=2, on_events=lambda _: db.stream("s").feed(log, **LINES), **LINES
        )
    assert stream.baskets == 20


def test_large_files_that_differ_only_in_the_middle_are_two(db, log):
    half = ("x" * 999 + "\n") * 1100
    for name in "ab":
        log.with_name(name).write_text(f"{half}{name}\n{half}")
        db.load(log.with_name(name), name="t", append=True, **LINES)
    assert db.sql("SELECT baskets FROM sqlfim.datasets").fetchall() == [(4402,)]


def test_a_settled_file_is_not_read_again_unless_it_changes(taker, log, monkeypatch):
    monkeypatch.setattr(snapshots, "SETTLED_NS", -(10**9))
    log.write_text("a,b\n")
    taker.take(log, **LINES)
    with monkeypatch.context() as patch:
        patch.setattr(snapshots.Snapshot, "content", None)
        assert taker.take(log, **LINES) == baskets_of("a,b")
    times = log.stat().st_atime_ns, log.stat().st_mtime_ns
    log.write_text("a,c\n")
    os.utime(log, ns=times)
    assert taker.take(log, **LINES) == baskets_of("a,b\na,c")


def test_no_export_overwrites_a_source_under_any_of_its_names(taker, log):
    log.write_text("a,b\n")
    copy = shutil.copy(log, log.with_name("copy"))
    taker.take(log.parent, **LINES)
    for file in (log, copy):
        with pytest.raises(ConflictError, match="a source"):
            taker.db.export(taker.db.sql("SELECT 1"), file, format="csv")


def test_a_completed_basket_keeps_its_own_columns_and_forgotten_ones_stay_away(db, log):
    log.write_text("order,item,day,price\n1,tea,2024-01-01,5\n2,milk,2024-03-01,1")
    db.load(log, name="t", time="day", value="price", **LONG)
    db.forget(older_than="7d")
    grow(log, "2\n2,jam,2024-03-01,3\n")
    loaded = db.load(log, append=True)
    assert (loaded.added, loaded.worth) == (0, 14)
    assert db.sql("SELECT basket, items, value FROM sqlfim.baskets").fetchall() == [
        ("2", ["jam", "milk"], 15)
    ]
    assert dict(db.sql("SELECT item, count FROM sqlfim.items").fetchall()) == {"jam": 1, "milk": 1}


def test_an_append_keeps_to_the_item_column_and_the_order_of_dates(db, log):
    def append(text, **options):
        log.write_text(text)
        return db.load(log, name="t", append=True, **options).added

    append("order,sku,name,day\n1,A1,tea,13/02/2024\n", basket="order", item="sku", time="day")
    assert append("order,name,sku,day\n2,jam,B2,01/03/2024\n") == 1
    with pytest.raises(ConflictError, match="--item sku, and --item name"):
        append("order,sku,name,day\n3,A1,tea,14/03/2024\n", item="name")
    with pytest.raises(InputError, match="02/13/2024"):
        append("order,sku,day\n3,A1,02/13/2024\n")
    assert append("order,code,day\n3,A1,02/03/2024\n", basket="order", item="code") == 1
    assert dict(db.sql("SELECT item, count FROM sqlfim.items").fetchall()) == {"A1": 2, "B2": 1}
    assert len(db.baskets(where="month(day) = 3")) == 2


def test_a_stream_keeps_to_the_order_of_dates_and_corrects_half_a_time(path, log):
    def feed(source):
        with sqlfim.connect(path) as db:
            stream = db.stream("s", min_support=0.5, window="7d", time="day")
            stream.feed(source, **LONG)
            return stream.extent, db.sql("SELECT baskets, late FROM sqlfim.streams").fetchall()[0]

    log.write_text("order,item,day\n1,tea,29/02/2024\n2,tea,")
    assert feed(log)[1] == (2, 1)
    grow(log, "01/03/2024\n")
    assert feed(log) == ((2, datetime(2024, 2, 29), datetime(2024, 3, 1)), (2, 0))
    (other := log.with_name("other")).write_text("order,item,day\n3,tea,02/03/2024\n")
    assert feed(other)[0].until == datetime(2024, 3, 2)


def test_a_stream_goes_on_in_a_parquet_file_that_is_written_anew(memory, log):
    taker = Taker(memory, "stream")
    for rows in (3, 6):
        table = pa.table({"order": [1, 1, 2, 2, 3, 3][:rows], "item": list("abcdef")[:rows]})
        pq.write_table(table, log)
        found = taker.take(log, **LONG)
    memory.drop(stream="t")
    assert found == baskets_of("a,b\nc,d\ne,f")


@pytest.mark.parametrize("window", [9, "adaptive", "cbsw"])
def test_a_completed_basket_is_counted_in_every_kind_of_window(db, log, window):
    stream = db.stream("s", min_support=0.5, window=window)
    log.write_text("a,b\na,b\na")
    stream.feed(log, **LINES)
    grow(log, ",b\na,b\n")
    stream.feed(log, **LINES)
    assert counts(stream.itemsets())["a", "b"] == 4


def test_a_bookmark_of_format_1_follows_a_rotated_log_that_ended_in_half_a_line(db, log):
    taker = Taker(db, "stream")
    log.write_text("tea,jam\nmilk,bre")
    taker.take(log, **LINES)
    for forgetting in (
        "known_files SET bytes = NULL, digest = NULL, changed_ns = NULL, finished = false",
        "stream_baskets SET file_id = NULL, file_basket = NULL",
        "streams SET from_format1 = true",
    ):
        db.sql(f"UPDATE sqlfim_store.{forgetting}")
    grow(log, "ad\n")
    log.rename(log.with_name("log.1"))
    log.write_text("gin\n")
    assert taker.take(log.parent, **LINES) == baskets_of("tea,jam\nmilk,bread\ngin")


FIRST = lines(0, 1000)
EDITIONS = {
    "a typo corrected": ("log", FIRST.replace("n500\n", "x500\n")),
    "a label corrected throughout": ("log", FIRST.replace("7\n", "7,tea\n")),
    "a line removed": ("log", lines(0, 10) + lines(11, 1000)),
    "the end cut off": ("log", lines(0, 600)),
    "the oldest lines dropped": ("log", lines(900, 1200)),
    "the newest lines on top": ("log", lines(1000, 1050) + FIRST),
    "an old backup": ("backup", lines(0, 600)),
}


@pytest.mark.parametrize("edition", EDITIONS)
def test_an_edition_is_refused_unless_it_is_wanted_again(taker, log, edition):
    name, text = EDITIONS[edition]
    log.write_text(FIRST)
    taker.take(log, **LINES)
    log.unlink()
    log.with_name(name).write_text(text)
    with pytest.raises(ConflictError, match=f"{name} repeats baskets.*--again"):
        taker.take(log.parent, **LINES)
    assert taker.baskets() == baskets_of(FIRST)
    if name == "backup":
        assert taker.take(log.parent, again=True, **LINES) == baskets_of(FIRST + text)


def test_known_files_joined_into_one_are_refused(taker, log):
    log.write_text(lines(0, 50))
    log.with_name("next").write_text(lines(50, 100))
    taker.take(log.parent, **LINES)
    log.with_name("all").write_text(lines(0, 100))
    with pytest.raises(ConflictError, match="all repeats baskets"):
        taker.take(log.parent, **LINES)
    assert taker.baskets() == baskets_of(lines(0, 100))


def test_a_parquet_file_that_is_written_anew_is_not_appended_whole(db, log):
    baskets = pa.table({"items": [["milk", f"n{at}"] for at in range(80)]})
    pq.write_table(baskets[:50], log)
    db.load(log, name="t")
    pq.write_table(baskets, log)
    with pytest.raises(ConflictError, match="--replace"):
        db.load(log, append=True)
    assert db.load(log, name="t", replace=True).dataset.baskets == 80


def test_another_day_of_the_same_kinds_of_basket_is_no_edition(taker, log):
    rng, everything = random.Random(0), ""
    for _ in range(4):
        day = "".join(f"a{rng.randrange(6)},b{rng.randrange(6)}\n" for _ in range(500))
        log.write_text(day)
        everything += day
        assert taker.take(log, **LINES) == baskets_of(everything)


def test_a_new_file_is_not_confused_with_one_that_is_met_again_beside_it(taker, log):
    log.write_text("tea\njam\n")
    taker.take(log, **LINES)
    (other := log.with_name("other")).write_text("gin\nrum\nale\n")
    taker.take(log.parent, **LINES)
    for file in (log, other):
        grow(file, "milk\n")
    assert taker.take(log.parent, **LINES) == baskets_of("tea\njam\ngin\nrum\nale\nmilk\nmilk")


@pytest.mark.parametrize(
    "text",
    [lines(0, 15), "".join(random.Random(0).choices(["a,b\n", "a\n", "c,d\n"], k=150))],
    ids=["few lines", "few kinds of line"],
)
def test_a_longer_copy_of_a_plain_file_adds_only_its_end(taker, log, text):
    log.write_text(text)
    taker.take(log, **LINES)
    log.with_name("copy").write_text(text + "tea\n")
    assert taker.take(log.parent, **LINES) == baskets_of(text + "tea")


@pytest.mark.parametrize("together", [False, True])
def test_a_day_of_single_items_is_not_split_at_its_spaces(taker, log, together):
    monday, tuesday = "milk,rye bread\ntea\ngin,tonic,lime\n", "rye bread\nwhole milk\n"
    log.write_text(monday)
    if not together:
        taker.take(log, layout="lines")
        log.unlink()
    log.with_name("another").write_text(tuesday)
    assert taker.take(log.parent, layout="lines") == baskets_of(monday + tuesday)


def test_each_sheet_of_a_workbook_counts_once(taker, log):
    book = openpyxl.Workbook()
    for order, (month, item) in enumerate({"May": "tea", "June": "gin"}.items()):
        sheet = book.create_sheet(month)
        sheet.append(["order", "item"])
        sheet.append([order, item])
    book.save(log)
    taker.take(log, sheet="May", **LONG)
    for month in ("June", "May", "June"):
        assert taker.take(log, sheet=month, **LONG) == baskets_of("tea\ngin")


def test_a_new_log_may_have_nothing_but_its_header_or_half_of_it(taker, log):
    header, rows = "order_id,product\n", "1,tea\n1,jam\n2,gin\n"
    log.write_text(header + rows)
    taker.take(log)
    log.rename(log.with_name("log.1"))
    for piece, options in (("", {}), (header[:3], {"basket": "order_id"}), (header[3:], {})):
        grow(log, piece)
        assert taker.take(log.parent, **options) == baskets_of("jam,tea\ngin")
    grow(log, "3,rum\n3,cola\n")
    assert taker.take(log.parent) == baskets_of("jam,tea\ngin\ncola,rum")
