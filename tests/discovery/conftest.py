import pytest
from oracle import shared

import sqlfim


@pytest.fixture(scope="package")
def sales():
    """Online Retail, without returns and postage."""
    with sqlfim.connect() as db:
        db.load(
            shared("files/online_retail.parquet"),
            basket="InvoiceNo",
            item="StockCode",
            item_name="Description",
            value="Quantity * UnitPrice",
            keep="Country",
            where="Quantity > 0 AND UnitPrice > 0 AND regexp_matches(StockCode, '^[0-9]')",
        )
        yield db
