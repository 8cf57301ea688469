from contextlib import contextmanager

import pytest


@pytest.fixture
def stopping(memory):
    """A block whose work is stopped by an `error`, just after a step has run."""

    @contextmanager
    def stop(after="store/save_itemsets", error=KeyboardInterrupt):
        def trace(traced):
            if traced.step == after:
                raise error

        memory.store.trace = trace
        try:
            with pytest.raises(error if isinstance(error, type) else type(error)):
                yield
        finally:
            memory.store.trace = None

    return stop
