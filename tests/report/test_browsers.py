"""The page as its reader meets it: opened as a file, in Chromium and in Firefox."""

import random
import shutil
import subprocess
from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from browsers import BROWSERS, PHONE, PHONE_TURNED, Reader
from selenium.webdriver import Keys

import sqlfim
from sqlfim.report import listings

NAMES = {
    "P1": "POSTAGE",
    "P2": "DOTCOM POSTAGE",
    "C": "Crème d’été",
    "J1": "JUMBO BAG 50'S CHRISTMAS WITH A NAME THAT GOES ON",
    "J2": "JUMBO BAG VINTAGE CHRISTMAS WITH A NAME THAT GOES ON",
    "Z": "有机高山乌龙茶礼盒装特级春季限定手工采摘五百克家庭分享装",
    "M": "milk",
    "B": "butter",
    "Y": "yogurt",
    "G": "gin",
    "T": "tonic",
    "W": "wurst",
}
HOSTILE = [
    "</script><script>window.ran = 1</script>",
    "<img src=x onerror='window.ran = 1'>",
    '<a href="javascript:window.ran = 1">link</a>',
    "&lt;i&gt; %{x} {{ 7 * 7 }} <!--",
    '=1+1, "two\nlines"',
    '"=2+2"',
    "a&view=rules#b+c%20d",
    "__proto__",
    "Infinity",
]


def shop_rows():
    """Gin goes with tonic. Wurst is common in Germany, and too rare in France to be listed."""
    rng, rows = random.Random(1), []
    for order, country in enumerate(["France"] * 700 + ["Germany"] * 500 + ["Malta"] * 7):
        codes = {code for code in list(NAMES)[:9] if rng.random() < (0.5 if code == "M" else 0.25)}
        codes |= {"G", "T"} if rng.random() < 0.1 else set()
        codes |= {"W"} if rng.random() < (0.4 if country == "Germany" else 0.005) else set()
        rows += [
            {"id": order, "code": code, "name": NAMES[code], "price": 1.5, "country": country}
            for code in sorted(codes or {"M"})
        ]
    return pa.Table.from_pylist(rows)


class Pages:
    """Each kind of page with the result that it shows, made when a test first asks for it."""

    def __init__(self, db, folder):
        self.db, self.folder, self.made = db, folder, {}
        columns = {"basket": "id", "item": "code", "item_name": "name", "value": "price"}
        db.load(shop_rows(), name="shop", keep="country", **columns)

    def __call__(self, kind):
        if kind not in self.made:
            self.made[kind] = getattr(self, kind)()
        return self.made[kind]

    def written(self, result, name):
        return result, result.report(self.folder / f"{name}.html")

    def plain(self):
        return self.written(self.db.mine("shop", min_support=0.02), "plain")

    def segmented(self):
        return self.written(self.db.mine("shop", min_support=0.03, by="country"), "segmented")

    def capped(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(listings, "MOST_RULES", 60)
            return self.written(self("plain")[0], "capped")

    def comparison(self):
        rows = self.db.compare("country = 'France'", "country = 'Germany'", dataset="shop")
        self.db.export(rows, self.folder / "comparison.html")
        return rows, self.folder / "comparison.html"

    def hostile(self):
        rows = [
            {"items": [label, "z"], "shop": shop} for label in HOSTILE * 2 for shop in HOSTILE[:2]
        ]
        self.db.load(pa.Table.from_pylist(rows), name=HOSTILE[0], item="items", keep="shop")
        return self.written(self.db.mine(HOSTILE[0], min_count=2, by="shop"), "hostile")

    def large(self):
        rng = random.Random(2)
        baskets = [[item for item in "abcd" if rng.random() < 0.6] for _ in range(20_000)]
        return self.db.load(baskets, name="large")

    def certified(self):
        self("large")
        run = self.db.mine("large", min_support=0.38, epsilon=0.3, seed=1)
        return self.written(run, "certified")

    def vista(self):
        self("large")
        run = self.db.mine("large", min_support=0.3, method="vista", epsilon=0.3, seed=1)
        return self.written(run, "vista")

    def stream(self):
        stream = self.db.stream("till", min_support=0.2, window="10d", history="40d", time="day")
        for day in range(4, 30, 5):
            seasonal = ["scarf", "gloves"] if day < 20 else ["sandals", "hat"]
            moment = datetime(2024, 3, 1) + timedelta(day)
            rows = [{"items": ["milk", *seasonal[: at % 3]], "day": moment} for at in range(12)]
            stream.push(pa.Table.from_pylist(rows), item="items")
        return self.written(stream, "stream")

    def empty(self):
        return self.written(self.db.stream("empty", min_support=0.2, window=100), "empty")


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    with sqlfim.connect() as db:
        yield Pages(db, tmp_path_factory.mktemp("pages"))


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    try:
        reader = Reader(request.param, tmp_path_factory.mktemp("downloads"))
    except FileNotFoundError as missing:
        pytest.skip(str(missing))
    yield reader
    reader.driver.quit()


@pytest.fixture
def reader(browser):
    """No page may fail, or ask for anything beyond itself."""
    yield browser
    browser.check()


def rules_of(run, **options):
    rules = run.rules(min_confidence=0.1, max_consequent=1, **options)
    return rules.to_arrow_table().to_pylist()


def share(figure):
    return f"{figure * 100:#.3g}%".replace(".%", "%")


def test_it_opens_with_the_findings_in_words(reader, pages):
    run, page = pages("plain")
    (found,) = pages.db.findings("shop").to_arrow_table().to_pylist()
    reader.open(page)
    assert reader.text("main h2") == "What goes together"
    assert sorted(reader.texts(".findings .item")) == ["gin", "tonic"]
    words = reader.text(".finding")
    assert f"together in {found['count']} baskets" in words
    assert f"worth {found['value']:,.2f}" in words
    assert not reader.find(".settings").is_displayed()
    assert "Confidence" in reader.texts(".top-rules .glossary dt")
    items = run.itemsets(max_size=1).limit(10).select("names[1], support").fetchall()
    assert reader.bars(".top-items") == {name: share(support) for name, support in items}


def test_an_item_has_a_view_and_choosing_it_is_exact(reader, pages):
    run, page = pages("plain")
    reader.open(page).click(".top-items .item", "POSTAGE")
    assert reader.text(".profile h2") == "POSTAGE"
    [(count, support)] = run.itemsets(contains="P1", max_size=1).select("count, support").fetchall()
    assert reader.texts(".profile dd")[:2] == [share(support), f"{count:,}"]
    following = [rule for rule in rules_of(run) if rule["antecedent"] == ["P1"]]
    expected = {rule["consequent_names"][0]: share(rule["confidence"]) for rule in following}
    shown = reader.bars(".following")
    assert len(shown) == 8
    assert shown.items() <= expected.items()

    reader.click(".leading .onward a")
    assert {row["consequent"] for row in reader.download()} == {"POSTAGE"}
    assert f"of {len(rules_of(run, consequent='P1'))} rules" in reader.text("[role=status]")


def test_search_ignores_accents_and_kinds_of_apostrophe(reader, pages):
    reader.open(pages("plain")[1], view="items").type("search", "CREME d'ete")
    assert reader.texts("td.items") == ["Crème d’été"]
    reader.type("find", "postage")
    assert reader.texts("#finder [role=option]") == ["POSTAGE", "DOTCOM POSTAGE"]
    reader.type("find", Keys.DOWN + Keys.ENTER)
    assert reader.text(".profile h2") == "DOTCOM POSTAGE"


def test_filters_live_in_the_address_and_the_download_is_what_they_leave(reader, pages):
    run, page = pages("plain")
    everything = rules_of(run)
    reader.open(page, view="rules").type("if", "yogurt" + Keys.ENTER)
    reader.click(".filters summary").type("confidence_min", "30").type("lift_max", "1.2")
    reader.type("without", "butter" + Keys.ENTER)
    wanted = [
        rule
        for rule in everything
        if "Y" in rule["antecedent"] and rule["confidence"] >= 0.3 and rule["lift"] <= 1.2
        if "B" not in rule["antecedent"] + rule["consequent"]
    ]
    status = f"of {len(wanted)} rules that match, of {len(everything)}"
    assert status in reader.text("[role=status]")
    measures = ("count", "support", "confidence", "lift", "leverage", "p_value", "value")
    assert [
        (row["antecedent"], row["consequent_codes"], *(float(row[name]) for name in measures))
        for row in reader.download()
    ] == [
        (" + ".join(rule["antecedent_names"]), *rule["consequent"], *map(rule.get, measures))
        for rule in wanted
    ]

    assert status in reader.reload().text("[role=status]")
    assert reader.find("[name=lift_max]").get_property("value") == "1.2"
    reader.back().back().back()
    assert reader.find("[name=confidence_min]").get_property("value") == ""
    assert reader.texts(".tag") == ["“If” holds yogurt"]
    assert reader.back().text("[role=status]") == f"Showing 15 of {len(everything)} rules."

    reader.find("[name=value]").send_keys(Keys.ENTER)
    assert reader.settle().run("return document.activeElement.name") == "value"
    counts = sorted(rule["count"] for rule in everything)
    assert reader.click("[name=count]").texts("td.count") == [*map(str, counts[::-1][:15])]
    assert reader.click("[name=count]").click(".more").texts("td.count") == [*map(str, counts[:60])]


def test_a_search_with_no_match_has_an_empty_state(reader, pages):
    reader.open(pages("plain")[1], view="rules", search="no such thing")
    assert len(reader.texts(".absent")) == 3
    assert reader.texts("main table, main svg, main canvas") == []
    assert len(reader.click(".clear").texts("tbody tr, canvas, .graph")) == 17


def test_under_the_cap_the_page_says_what_it_lacks(reader, pages):
    run, page = pages("capped")
    reader.open(page, view="rules")
    assert f"room for 60 of the {len(rules_of(run))} rules" in " ".join(reader.texts(".note"))
    reader.open(page, view="item", label="M")
    assert f"of its {len(rules_of(run, consequent='M'))} such rules" in reader.text(
        ".leading .note"
    )


def test_copied_items_stay_apart(reader, pages):
    reader.open(pages("plain")[1], view="combinations", has=["B", "Y"], size_max=2)
    assert reader.copy("tbody").strip().split("\t")[0] == "butter + yogurt"


def test_users_text_stays_text(reader, pages):
    reader.open(pages("hostile")[1], view="items")
    assert reader.text("h1") == HOSTILE[0]
    assert set(reader.texts("td.items")) == {*HOSTILE, "z"}
    saved = {row["items"] for row in reader.download()}
    assert saved == {"z", *(f"'{label}" if label[0] == "=" else label for label in HOSTILE)}
    cells = [line.split("\t")[0] for line in reader.copy("tbody").splitlines()]
    assert {'\'=1+1, "two lines"', '"""=2+2"""'} <= set(cells)

    assert reader.click(".item", HOSTILE[6]).text(".profile h2") == HOSTILE[6]
    for view in ("Rules", "Segments", "Overview"):
        assert reader.click("#tabs a", view).texts("img, i, a[href^=javascript]") == []
    reader.open(pages("hostile")[1], view="rules", search=HOSTILE[1], sort="__proto__", then="<i>")
    assert reader.texts(".tag bdi") == [HOSTILE[1], "<i>"]
    assert reader.run("return window.ran") is None


def test_segments_have_a_switch_and_two_can_be_compared(reader, pages):
    run, page = pages("segmented")
    assert reader.open(page).texts("#totals dd")[0] == "700"
    reader.click("#switch option", "Germany (500 baskets)")
    totals = reader.texts("#totals dd")
    assert (totals[0], totals[3]) == ("500", str(len(rules_of(run, segment="Germany"))))

    reader.click("#tabs a", "Segments")
    assert reader.text(".lead").startswith("wurst was in")
    assert reader.texts(".explorer td.items") == ["wurst"]
    reader.click("[name=all]")
    shown = {row["items_codes"]: (row["count_a"], row["count_b"]) for row in reader.download()}
    compared = pages.db.compare(
        "country = 'Germany'", "country = 'France'", dataset="shop", min_support=0.03, all=True
    )
    rows = compared.select("items, count_a, count_b").fetchall()
    assert shown == {" + ".join(items): (str(a), str(b)) for items, a, b in rows}

    shares = reader.click(".explorer .item", "wurst").bars(".by-segment")
    assert shares["France"].endswith(f" {shown['W'][1]} of 700")

    reader.open(page, view="rules", segment="Malta")
    assert "--min-baskets" in reader.text(".absent")
    assert reader.texts("#totals dd") == ["7"]


def test_a_comparison_has_a_page(reader, pages):
    rows, page = pages("comparison")
    expected = rows.select("array_to_string(names, ' + '), difference, p_value").fetchall()
    saved = reader.open(page).download()
    assert [(r["items"], float(r["difference"]), float(r["p_value"])) for r in saved] == expected
    assert reader.texts(".commoner h2") == ["More common in France", "More common in Germany"]
    assert reader.click(".item", "wurst").text(".profile h2") == "wurst"
    assert reader.text(".lead").startswith("wurst was in")


def test_a_stream_shows_dates_its_window_and_its_trends(reader, pages):
    stream, page = pages("stream")
    reader.open(page)
    assert reader.texts("#totals dd")[0] == "24"
    assert "to 30 Mar 2024" in reader.text(".scope")
    assert any(tick.endswith("Mar 2024") for tick in reader.texts(".history text"))
    for trend in ("rising", "fading"):
        rows = stream.trends().filter(f"trend = '{trend}'").select("items").fetchall()
        assert reader.texts(f".{trend} td.items") == [" + ".join(items) for (items,) in rows] != []
        assert len(reader.texts(f".{trend} .sparkline")) == len(rows)
    assert len(reader.click("#tabs a", "Trends").download()) == len(stream.trends())
    assert len(reader.open(page, view="item", label="scarf").texts(".chart polyline")) == 1


def test_an_empty_stream_says_why_in_every_card(reader, pages):
    reader.open(pages("empty")[1])
    assert len(reader.texts("section")) == len(reader.texts("section > .absent")) == 7
    assert "no rule" in reader.click("#tabs a", "Rules").text(".absent")


def test_estimates_look_like_estimates(reader, pages):
    run, page = pages("certified")
    columns = "items[1], support, support_low, support_high"
    item, support, low, high = run.itemsets().select(columns).fetchall()[0]
    reader.open(page)
    assert (
        reader.bars(".top-items")[item] == f"about {share(support)} {share(low)} to {share(high)}"
    )
    rule = rules_of(run)[0]
    bounds = f"{rule['lift']:.2f} {rule['lift_low']:.2f} to {rule['lift_high']:.2f}"
    assert reader.text("td.lift") == f"about {bounds}"
    assert "Listed in the end" in reader.click("#method summary").texts("#sampling .legend li")

    reader.open(pages("vista")[1])
    assert "no error bound" in reader.text(".trust")
    assert "epsilon" not in reader.text("header") + reader.text("footer")
    assert all(size.startswith("about") for size in reader.bars(".top-items").values())


# The text that is not wholly on the screen, or that its own element cuts off.
CUT_OFF = """const width = document.documentElement.clientWidth;
  return [...document.querySelectorAll("main bdi, main td, main .size, main text, #tabs a")]
    .filter((each) => {
      const box = each.getBoundingClientRect();
      return box.left < 0 || box.right > width || each.scrollWidth > each.clientWidth + 1
        && each instanceof HTMLElement && each.clientWidth > 0;
    })
    .map((each) => each.textContent)
    .concat(document.documentElement.scrollWidth > width ? ["the page"] : []);"""


@pytest.mark.parametrize(
    ("kind", "views"),
    [
        ("segmented", ["overview", "rules", "item", "segments"]),
        ("stream", ["overview"]),
        ("certified", ["rules"]),
    ],
)
def test_nothing_is_cut_off_on_a_phone(reader, pages, kind, views):
    reader.open(pages(kind)[1], PHONE)
    for view in views:
        reader.run("location.hash = arguments[0]", f"view={view}&label=Z")
        assert reader.settle().run(CUT_OFF) == []


def test_names_are_whole_and_charts_follow_a_turned_phone(reader, pages):
    reader.open(pages("plain")[1], PHONE)
    assert {NAMES["J1"], NAMES["J2"], NAMES["Z"]} <= reader.bars(".top-items").keys()
    drawn = "return document.querySelector('.chart svg').viewBox.baseVal.width"
    upright = reader.click("#tabs a", "Rules").run(drawn)
    assert upright < 390 < reader.resize(PHONE_TURNED).run(drawn)
    assert reader.run(CUT_OFF) == []


def test_a_swipe_over_a_chart_scrolls_the_page(reader, pages):
    reader.open(pages("plain")[1], PHONE, view="rules")
    start = reader.run(
        "document.querySelector('canvas').scrollIntoView({block: 'center'}); return scrollY"
    )
    if reader.name == "chromium":
        for kind, y in [("Start", 480), *(("Move", y) for y in range(460, 300, -20)), ("End", 0)]:
            touch = {"type": f"touch{kind}", "touchPoints": [{"x": 200, "y": y}] if y else []}
            reader.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
        assert reader.settle().run("return scrollY") > start + 50
    else:
        # Firefox does not scroll for a driver's touches, so this tests what would stop a real one.
        blockers = """const canvas = document.querySelector("canvas"), found = [];
          for (let each = canvas; each; each = each.parentElement)
            if (getComputedStyle(each).touchAction !== "auto") found.push(each.tagName);
          for (const type of ["touchstart", "touchmove", "wheel"])
            if (!canvas.dispatchEvent(new Event(type, {bubbles: true, cancelable: true})))
              found.push(type);
          return found"""
        assert reader.run(blockers) == []


def test_a_print_on_a4_has_every_column(reader, pages, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH: .ci/browsers installs it")
    reader.open(pages("plain")[1], view="rules", then="M")
    pdf = tmp_path / "page.pdf"
    pdf.write_bytes(reader.print_on_a4())
    text = subprocess.run(["pdftotext", "-layout", pdf, "-"], capture_output=True, text=True).stdout
    figures = reader.texts("tbody tr:first-child .figure")
    assert any(" ".join(line.split()).endswith(" ".join(figures)) for line in text.splitlines())
    assert "“Then” is milk" in text


def test_a_notebook_shows_the_page_inline(reader, pages, tmp_path):
    notebook = tmp_path / "notebook.html"
    inline = pages("plain")[0].report(findings=False)._repr_html_()
    notebook.write_text(f'<!DOCTYPE html><meta charset="utf-8">{inline}', "utf-8")
    reader.open(notebook).driver.switch_to.frame(0)
    try:
        assert reader.click(".top-items .item", "milk").text(".profile h2") == "milk"
        reader.click("#tabs a", "Items").type("search", "gin")
        assert reader.texts("td.items") == ["gin"]
    finally:
        reader.driver.switch_to.default_content()
