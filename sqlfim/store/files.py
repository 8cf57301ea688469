"""Tells a DuckDB file from any other, without giving up a lock that this process has on it."""

import os
from contextlib import suppress
from pathlib import Path

_MAGIC, _MAGIC_AT = b"DUCK", 8


def is_database(path: Path) -> bool:
    """Whether a file is DuckDB's. Ask this before opening any file that a user names.

    DuckDB's lock is an `fcntl` lock, which a process loses as soon as it closes any descriptor of
    the file. So a file that is open already is read through the descriptor that it has.
    """
    for descriptor in _descriptors(path):
        with suppress(OSError):  # it may be open for writing only
            return os.pread(descriptor, len(_MAGIC), _MAGIC_AT) == _MAGIC
    with path.open("rb") as file:
        return file.read(_MAGIC_AT + len(_MAGIC))[_MAGIC_AT:] == _MAGIC


def name_in_use(path: Path) -> Path:
    """The name by which this process has a file open already, or else `path`.

    DuckDB would take a hard link for another database, and the two would overwrite each other.
    """
    if not path.exists() or path.stat().st_nlink == 1:
        return path
    links = (Path(f"/dev/fd/{descriptor}") for descriptor in _descriptors(path))
    return next((link.readlink() for link in links if link.is_symlink()), path)


def lock_again(path: Path) -> None:
    """Take back the lock on a database that this process has open, in case it was lost."""
    for descriptor in _descriptors(path):
        import fcntl  # which only Unix has

        writing = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
        fcntl.lockf(descriptor, (fcntl.LOCK_EX if writing else fcntl.LOCK_SH) | fcntl.LOCK_NB)


def _descriptors(path: Path) -> list[int]:
    """Those by which this process has the file open. Windows lists none, and has no such lock."""
    wanted, found = path.stat(), []
    for listed in Path("/dev/fd").glob("*"):
        with suppress(OSError):  # it may have been closed since it was listed
            if os.path.samestat(os.fstat(int(listed.name)), wanted):
                found.append(int(listed.name))
    return found
