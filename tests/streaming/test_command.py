"""`sqlfim stream` in a process of its own: pipes, other readers, and faults."""

import json
import random
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from oracle import brute_force, cli, command, counts, random_baskets, shared

import sqlfim

WINDOW = ["--name", "s", "--min-support", "0.05", "--window", "3000"]


@contextmanager
def running(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command("stream", *arguments), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def write(file, baskets):
    file.write_text("".join(" ".join(basket) + "\n" for basket in baskets))
    return file


def exact_so_far(path, baskets):
    """Check the stream against the baskets that it says it has, and give their number."""
    with sqlfim.connect(path) as db:
        stream = db.stream("s")
        window = baskets[: stream.baskets][-3000:]
        assert counts(stream.itemsets()) == brute_force(window, -(-len(window) // 20))
        assert stream.baskets == 500 * stream.batches
        return stream.baskets


@pytest.fixture(scope="module")
def baskets():
    drawn = random_baskets(random.Random(0), 6000, longest=3)
    return [[*basket, f"t{at // 2000}"] for at, basket in enumerate(drawn)]


def test_a_signal_in_a_batch_loses_it_whole_and_the_same_command_goes_on(path, tmp_path, baskets):
    arguments = [path, write(tmp_path / "b.txt", baskets), *WINDOW, "--batch-size", 500]
    taken = 0
    for fault, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)):
        with running(*arguments, "--trace", "--limit", 0) as process:
            # The second commit's baskets are in, and its counting has begun.
            steps = (line for line in process.stderr if line.startswith("-- "))
            for awaited in ("add_known_files", "mining/", "add_known_files", "mining/"):
                next(line for line in steps if awaited in line)
            process.send_signal(fault)
            assert "Traceback" not in process.stderr.read()
            assert process.wait(20) == status
        before, taken = taken, exact_so_far(path, baskets)
        assert before < taken < len(baskets)
    done = cli("stream", *arguments)
    assert "only what is new in 1 file" in done.stderr
    assert exact_so_far(path, baskets) == len(baskets)


def test_a_full_disk_loses_only_the_batch(path, baskets):
    with sqlfim.connect(path) as db:
        stream = db.stream("s", min_support=0.05, window=3000)
        stream.push(baskets[:500])
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        room = path.with_suffix(".duckdb.wal").stat().st_size + 2000
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            with pytest.raises(sqlfim.StoreError, match="File too large"):
                stream.push(baskets[500:1000], batch_id=2)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert stream.push(baskets[500:1000], batch_id=2).baskets == 500
    assert exact_so_far(path, baskets) == 1000


def test_a_slow_pipe_gets_its_partial_batches_out_and_shares_the_file(path):
    options = ["--min-support", "50%", "--window", 4, "--layout", "lines", "--format", "jsonl"]
    with running(path, "-", "--name", "s", *options) as process:
        print("a b\na c", file=process.stdin, flush=True)
        event = json.loads(process.stdout.readline())
        assert (event["event"], event["items"], event["support"]) == ("entered", ["a"], 1)
        listed = cli("itemsets", path, "--stream", "s", "--format", "json")
        assert [row["items"] for row in json.loads(listed.stdout)] == [["a"]]
        with sqlfim.connect(path, read_only=True):  # the stream waits for this
            print("b c", file=process.stdin, flush=True)
            process.stdin.close()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
        assert sorted(json.loads(line)["items"] for line in process.stdout) == [["a"], ["b"], ["c"]]
        assert process.wait(20) == 0


def test_ctrl_c_ends_the_wait_for_a_pipe_cleanly(path):
    with running(path, "-", "--name", "s", "--min-support", 1, "--batch-size", 2) as process:
        print("a b\na c", file=process.stdin, flush=True)
        assert process.stdout.readline().split() == ["batch", "event", "support", "items"]
        process.send_signal(signal.SIGINT)
        assert (process.wait(20), process.stderr.read().strip()) == (130, "")


def test_ctrl_c_ends_a_program_that_feeds_from_its_input():
    feed = "feed('-', batch_size=2, on_events=lambda _: print(flush=True))"
    program = f"import sqlfim; sqlfim.connect().stream('s', min_support=1).{feed}"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], text=True, **pipes) as process:
        print("a b\na c", file=process.stdin, flush=True)
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT


def test_christmas_products_enter_in_autumn(path):
    done = cli(
        *("stream", path, shared("files/online_retail.parquet"), "--name", "orders"),
        *("--basket", "InvoiceNo", "--item", "Description", "--time", "InvoiceDate"),
        *("--window", "30d", "--min-support", "4%", "--batch-size", 2000, "--limit", 999),
    )
    entered = [
        line.split()[1]
        for line in done.stdout.splitlines()
        if "entered" in line and "CHRISTMAS" in line
    ]
    this_year = [day for day in entered if day > "2011-02"]
    assert len(this_year) > 3
    assert min(this_year) > "2011-08-15"
    trends = cli("trends", path, "--stream", "orders", "--rare", "3%").stdout.splitlines()
    assert any("CHRISTMAS" in line and "rising" in line for line in trends)
