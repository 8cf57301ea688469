import json
import random
import re
import shutil

import pyarrow as pa
import pytest
from oracle import cli, random_baskets

import sqlfim
from sqlfim.report import building as report

HOSTILE = [
    "</script><script>window.ran = 1</script>",
    "<img src=x onerror='window.ran = 1'>",
    "<b>bold</b>",
    '<a href="javascript:window.ran = 1">link</a>',
    "&lt;i&gt; %{x} {{ 7 * 7 }} <!--",
    '=1+1, "two\nlines"',
    "__proto__",
]
QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's report. No page may fail, or ask for anything beyond itself."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda asked: asked.url.endswith("/report.html") or faults.append(asked.url))

    def opened(result, **options):
        page.goto(result.report(tmp_path / "report.html", **options).as_uri())
        return page

    yield opened
    page.close()
    assert faults == []


def data_of(path):
    text = path.read_text("utf-8")
    return json.loads(re.search('<script id="data"[^>]*>(.*)</script>', text)[1]), text


def test_hostile_labels_stay_text(memory, visit):
    rows = [{"items": [label, "z"], "shop": HOSTILE[1]} for label in HOSTILE * 2]
    memory.load(pa.Table.from_pylist(rows), name=HOSTILE[0], item="items", keep="shop")
    page = visit(memory.mine(HOSTILE[0], min_count=2, by="shop"))
    assert page.text_content("h1") == f"{HOSTILE[0]} {HOSTILE[1]}"
    assert set(page.locator("#rules bdi").all_text_contents()) == {*HOSTILE, "z"}
    assert {HOSTILE[2], HOSTILE[4]} <= set(page.locator("#items .ytick").all_text_contents())
    page.evaluate("Plotly.Fx.hover('plot', [{curveNumber: 0, pointNumber: 0}])")
    assert "lift 1.00" in page.text_content("#plot .hovertext")
    assert page.locator("img, a, b, i, .ytick tspan:not(.line)").count() == 0
    assert page.evaluate("window.ran") is None
    page.set_viewport_size({"width": 360, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")


def test_the_rule_table_sorts_and_searches(mined, visit):
    run = mined(random_baskets(random.Random(1), 300), min_count=6)
    rules = run.rules(min_confidence=0.1, max_consequent=1)
    page = visit(run)
    assert page.text_content("#shown") == f"15 of {len(rules)} rules"
    assert page.locator("#plot .point").count() == len(rules)

    by_count = [str(count) for (count,) in rules.order("count").select("count").fetchall()]
    for expected in (by_count[::-1], by_count):
        page.click("text='Baskets'")
        assert page.locator("#rules td:nth-child(6)").all_text_contents() == expected[:15]
    page.click("#more")
    assert page.locator("#rules tbody tr").count() == 45

    page.fill("#search", "I4 i0")
    wanted = len(rules.filter("list_has_all(antecedent || consequent, ['i4', 'i0'])"))
    page.wait_for_selector(f"#shown:has-text('of {wanted} rules')")
    assert page.locator("#plot .point").count() == wanted
    page.fill("#search", "nothing")
    page.wait_for_selector("#shown:has-text('0 of 0 rules')")


def test_vista_shows_its_convergence_and_a_stream_its_past(memory, mined, visit):
    baskets = random_baskets(random.Random(2), 20_000, items=5)
    run = mined(baskets, min_support=0.3, method="vista", epsilon=0.3, seed=1)
    page = visit(run)
    assert page.text_content(".guarantee") == run.guarantee
    majority = [size for (size,) in run.iterations().select("majority").fetchall()]
    assert page.evaluate("convergence.data[0].y") == majority != []

    stream = memory.stream("reported", min_support=0.2, window=1000)
    stream.feed([["a", "b"]] * 100 + [["a", "c"]] * 100, batch_size=100)
    lines = visit(stream).evaluate("trends.data.map(line => [line.name, line.y])")
    assert dict(lines)["a"] == [1, 1]
    assert dict(lines)["a + b"] == [1, 0]


def test_a_large_result_is_cut_and_the_page_says_so(mined, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MAX_ITEMSETS", 60)
    monkeypatch.setattr(report, "MAX_RULES", 10)
    run = mined(random_baskets(random.Random(1), 300), min_count=2)
    data, text = data_of(run.report(tmp_path / "report.html"))
    true = run.rules(min_confidence=0).select("antecedent, consequent, lift").fetchall()
    shown = [(rule["antecedent"], rule["consequent"], rule["lift"]) for rule in data["rules"]]
    assert len(shown) == 10
    assert all(rule in true for rule in shown)
    assert f"beyond the 60 most frequent of {len(run.itemsets())} itemsets" in text
    assert "beyond the 10 with the highest lift" in text


def test_a_run_whose_rules_cannot_be_made_still_has_a_report(mined, tmp_path):
    run = mined([list(range(28))], min_count=1, only="maximal")
    data, text = data_of(run.report(tmp_path / "report.html"))
    assert (len(data["itemsets"]), data["rules"]) == (1, [])
    assert "Rules need the subsets" in text


def test_a_notebook_shows_the_first_itemsets_as_text(mined):
    card = mined([["<b>x</b>", "y"]], min_count=1)._repr_html_()
    assert "{&lt;b&gt;x&lt;/b&gt;, y}" in card
    assert "3 of 3 itemsets" in card
    assert "<b>x" not in card


def test_the_command_writes_the_page(path, tmp_path):
    with sqlfim.connect(path) as db:
        db.load([["a", "b"], ["a"]], name="baskets")
        db.mine(min_count=1)
    assert cli("report", path, "--output", tmp_path / "report.html").returncode == 0
    assert len(data_of(tmp_path / "report.html")[0]["rules"]) == 2
