import pytest

import sqlfim


@pytest.fixture
def path(tmp_path):
    return tmp_path / "shop.duckdb"


@pytest.fixture
def db(path):
    with sqlfim.connect(path) as database:
        yield database
