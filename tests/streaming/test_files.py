import pytest
from oracle import counts

import sqlfim


def test_a_file_counts_once_however_it_is_named(db, tmp_path):
    days = [tmp_path / "day1.txt", tmp_path / "day2.txt"]
    for day in days:
        day.write_text("a b c\na\n")
    stream = db.stream("days", min_support=0.9, window=100)
    for source in (days[0], str(tmp_path / "day*.txt"), days, days):
        stream.feed(source)
    assert counts(stream.itemsets()) == {("a",): 4}
    with pytest.raises(sqlfim.ConflictError, match="a source"):
        db.export(stream.itemsets(), days[1], format="csv")
