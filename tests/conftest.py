import pytest

import sqlfim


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
