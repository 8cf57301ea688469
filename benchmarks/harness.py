"""What the benchmarks share: fresh processes, their time and memory, and Markdown tables."""

import json
import resource
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

FIMI = Path(__file__).parents[2] / "shared" / "data" / "fimi"
FIMI_HELP = "a folder with the FIMI repository's files, as NAME.dat.gz"


def isolated(function, *arguments, timeout=None, python=sys.executable):
    """Call a benchmark module's function in a new process. Its dict comes back with `peak_mb`."""
    module = Path(sys.modules[function.__module__].__file__).stem
    script = f"import harness, {module}; harness.answer({module}.{function.__name__})"
    result = subprocess.run(
        [python, "-c", script, json.dumps(arguments, default=str)],
        cwd=Path(__file__).parent,
        stdout=subprocess.PIPE,
        timeout=timeout,
        check=True,
    )
    return json.loads(result.stdout.splitlines()[-1])


def answer(function):
    result = function(*json.loads(sys.argv[1]))
    # On Linux, ru_maxrss would include the parent's memory at the fork.
    status = Path("/proc/self/status")
    if status.exists():
        peak = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    else:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(json.dumps(result | {"peak_mb": peak}))


@contextmanager
def timed(results, name):
    started = time.perf_counter()
    yield
    results[name] = time.perf_counter() - started


def heading(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    def text(cell):
        if isinstance(cell, float):
            return f"{cell:,.0f}" if cell >= 100 else f"{cell:.2f}"
        return f"{cell:,}" if isinstance(cell, int) else str(cell)

    print("| " + " | ".join(map(text, cells)) + " |", flush=True)
