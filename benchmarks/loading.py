"""Times `load` on one generated long table in several forms, beside PyArrow's bare read of each.

python benchmarks/loading.py FOLDER [ROWS]     # the first run writes the files, the next times them
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet


def write_files(folder: Path, rows: int) -> None:
    rng = np.random.default_rng(1)
    baskets = np.sort(rng.integers(0, rows // 10, rows, np.int32))
    items = (16_000 ** rng.random(rows)).astype(np.int32)  # Zipf's law
    labels = pa.array([f"product {code}" for code in range(16_000)]).take(items)
    numbers = pa.table({"basket": baskets, "item": items})
    text = pa.table({"basket": baskets, "item": labels})
    folder.mkdir(parents=True)
    pyarrow.parquet.write_table(numbers, folder / "grouped-numbers.parquet")
    pyarrow.parquet.write_table(text, folder / "grouped-text.parquet")
    shuffled = numbers.take(rng.permutation(rows))
    pyarrow.parquet.write_table(shuffled, folder / "shuffled-numbers.parquet")
    pyarrow.csv.write_csv(numbers, folder / "grouped-numbers.csv")


def time_file(file: Path) -> None:
    import resource

    import sqlfim
    import sqlfim.ingest

    database = file.with_name("timed.duckdb")
    with sqlfim.connect(database) as db:
        started = time.perf_counter()
        db.load(file)
        loading = time.perf_counter() - started
    database.unlink()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    started = time.perf_counter()
    (pyarrow.csv.read_csv if file.suffix == ".csv" else pyarrow.parquet.read_table)(file)
    reading = time.perf_counter() - started
    print(f"{file.name:26} {loading:5.2f} s, {loading / reading:4.1f}x the read, {peak:4.0f} MB")


if __name__ == "__main__":
    path = Path(sys.argv[1])
    if path.is_file():
        time_file(path)
    elif path.is_dir():
        for file in sorted(path.glob("*-*")):
            subprocess.run([sys.executable, __file__, file], check=True)
    else:
        write_files(path, int(sys.argv[2]) if sys.argv[2:] else 20_000_000)
