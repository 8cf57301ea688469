"""Times how long a report of 50,000 rules takes to open and to filter, in both browsers.

    python benchmarks/report.py [--rounds 3]

It needs the browsers that `.ci/browsers` installs. The page is opened as a file, at a laptop's
width. The browser takes each time itself, up to the frame that shows the result, charts included.
The first round is a warm-up, and a time is the median of the others.
"""

import argparse
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
from harness import heading, row, timed
from shapes import Shape, shop

import sqlfim
from sqlfim.report.listings import MOST_RULES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsers import BROWSERS, Reader

BASKETS, SUPPORT = 50_000, 0.0002
# Does one thing, and gives the milliseconds until the view has changed and been painted.
TIMED = """const [action, done] = arguments, started = performance.now();
  const field = (name) => document.querySelector(`[name=${name}]`);
  const type = (name, text) => {
    field(name).value = text;
    field(name).dispatchEvent(new Event("input"));
  };
  const painted = () => setTimeout(() => done(performance.now() - started));
  addEventListener("hashchange", () => requestAnimationFrame(painted), {once: true});
  ({
    search: () => type("search", "1"),
    clear: () => document.querySelector(".clear").click(),
    limit: () => type("confidence_min", "20"),
    figure: () => field("support").click(),
    name: () => field("antecedent").click(),
    item: () => document.querySelector("td.consequent .item").click(),
  })[action]();"""
ACTIONS = {
    "search": "type a letter of a search",
    "clear": "clear the filters",
    "limit": "type a lowest confidence",
    "figure": "sort by support",
    "name": "sort by name",
    "item": "open an item's view",
}


def write_page(folder):
    baskets = pq.read_table(Shape(shop, BASKETS, SUPPORT).write(folder, 0))
    with sqlfim.connect() as db:
        db.load(baskets, name="shop", basket="basket", item="item")
        run, times = db.mine(min_support=SUPPORT), {}
        rules = len(run.rules(min_confidence=0.1, max_consequent=1))
        assert rules >= MOST_RULES, f"the page would have only {rules:,} rules"
        with timed(times, "writing"):
            page = run.report(folder / "report.html")
    megabytes = page.stat().st_size / 1e6
    print(f"The page has {MOST_RULES:,} of {rules:,} rules, in {megabytes:.1f} MB.")
    print(f"Writing it took {times['writing']:.1f} s.")
    return page


def one_round(reader, page):
    times = {}
    for view in ("overview", "rules"):
        times[f"open on the {view}"] = reader.open(page, view=view).run("return performance.now()")
    for action, words in ACTIONS.items():
        times[words] = reader.settle().driver.execute_async_script(TIMED, action)
    reader.check()
    return times


def rounds_in(browser, page, rounds):
    reader = Reader(browser, page.parent)
    try:
        return [one_round(reader, page) for _ in range(1 + rounds)][1:]
    finally:
        reader.driver.quit()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        page = write_page(Path(folder))
        results = [rounds_in(browser, page, options.rounds) for browser in BROWSERS]
    heading("action", *(f"{browser}, ms" for browser in BROWSERS))
    for action in results[0][0]:
        row(action, *(round(median(each[action] for each in rounds)) for rounds in results))


if __name__ == "__main__":
    main()
