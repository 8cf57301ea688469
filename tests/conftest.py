import re

import pytest

import sqlfim


def pytest_addoption(parser):
    parser.addoption(
        "--may-skip", metavar="PATTERN", help="Fail a test that skips for any other reason."
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    allowed = item.config.getoption("--may-skip")
    if allowed and report.skipped and not re.search(allowed, str(report.longrepr)):
        report.outcome, report.longrepr = "failed", f"It may not skip: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if report.skipped and collector.config.getoption("--may-skip"):
        report.outcome, report.longrepr = "failed", f"A module may not skip: {report.longrepr}"
    return report


@pytest.fixture
def path(tmp_path):
    return tmp_path / "shop.duckdb"


@pytest.fixture
def db(path):
    with sqlfim.connect(path) as database:
        yield database


@pytest.fixture(scope="module")
def memory():
    with sqlfim.connect() as database:
        yield database


@pytest.fixture
def mined(memory):
    """Mines some baskets. Text such as "ab ab c" stands for baskets of one-letter items."""

    def mine(baskets, keep=None, **options):
        if isinstance(baskets, str):
            baskets = [list(basket) for basket in baskets.split()]
        extra = {"item": "items", "keep": keep} if keep else {}
        memory.load(baskets, name="baskets", replace=True, **extra)
        return memory.mine("baskets", **options)

    return mine
