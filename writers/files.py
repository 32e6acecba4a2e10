"""The one place that changes a user's file: lock, read afresh, transform, replace atomically."""

import errno
import fcntl
import os
import stat
import time
from _thread import get_ident
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ..model.errors import Refusal
from ..model.limits import DOCUMENT_BYTES

LOCK_SECONDS = 20.0
_ATTEMPTS = 50
_TEMPORARY_SUFFIX = ".criteria-review-tmp"
_REMEDIES = {
    errno.ENOSPC: "free some space and try again",
    errno.EDQUOT: "free some space and try again",
    errno.EACCES: "check its permissions and those of its folder",
    errno.EROFS: "remount the file system as writable",
}
_held: set[tuple[int, str]] = set()


def read_file(path: str) -> bytes:
    """Read a regular file of an acceptable size. A pipe or a device would block or never end."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "not a regular file")
        if status.st_size > DOCUMENT_BYTES:
            raise OSError(errno.EFBIG, f"it is over the {DOCUMENT_BYTES >> 20} MB limit")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    finally:
        os.close(descriptor)


def describe(error: OSError) -> str:
    """Give the cause of a failed read or write, and its remedy."""
    cause = error.strerror or str(error)
    remedy = "split it" if error.errno == errno.EFBIG else _REMEDIES.get(error.errno or 0)
    return f"{cause[0].lower()}{cause[1:]}; {remedy or 'fix that and try again'}"


@contextmanager
def folder_lock(folder: str) -> Iterator[None]:
    """Hold the folder itself: that outlives a rename, and leaves no lock file in the project."""
    holder = (get_ident(), os.path.realpath(folder))
    if holder in _held:
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        _acquire(descriptor, folder)
        _held.add(holder)
        yield
    finally:
        _held.discard(holder)
        os.close(descriptor)


def _acquire(descriptor: int, folder: str) -> None:
    deadline, pause = time.monotonic() + LOCK_SECONDS, 0.001
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            if time.monotonic() > deadline:
                message = f"another process has held the lock on {folder} for {LOCK_SECONDS:.0f} s"
                raise Refusal(f"{message}; end it and try again") from None
            time.sleep(pause)
            pause = min(pause * 2, 0.025)
        except OSError:
            return  # Some network file systems lock no folders. The check before renaming remains.


def commit(path: str, transform: Callable[[bytes], bytes], create: bool = False) -> None:
    """Replace a file's content by `transform` of it, or leave it exactly as it was.

    Editors take no lock, so `transform` is called again if the file changes meanwhile.
    With `create`, a missing file reads as empty, and its folders are made.
    """
    real = os.path.realpath(path)
    try:
        if create:
            os.makedirs(os.path.dirname(real), exist_ok=True)
        with folder_lock(os.path.dirname(real)):
            for _ in range(_ATTEMPTS):
                if _attempt(real, transform, create):
                    return
    except OSError as error:
        raise Refusal(f"{path} was not written: {describe(error)}") from error
    raise Refusal(f"{path} was not written: it keeps changing; stop the other writer and retry")


def write_file(path: str, content: str) -> None:
    """Write a whole file of our own making, atomically."""
    commit(path, lambda _: content.encode("utf-8", "replace"), create=True)


def _identity(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _attempt(path: str, transform: Callable[[bytes], bytes], create: bool) -> bool:
    identity = _identity(path)
    exists = identity is not None or not create
    before = read_file(path) if exists else b""
    after = transform(before)
    if after == before and exists:
        return True
    if exists and len(after) > DOCUMENT_BYTES:
        raise OSError(errno.EFBIG, f"it would pass the {DOCUMENT_BYTES >> 20} MB limit")
    original = os.stat(path) if exists else None
    # Renaming would replace a read-only file without complaint, and root may write to anything.
    if original and not (original.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise Refusal(f"{path} was not written: it is read-only; make it writable and try again")

    temporary = _write_temporary(path, after, original)
    try:
        # Bytes catch an edit within one clock tick; the stat comes last to keep the gap small.
        if (exists and read_file(path) != before) or _identity(path) != identity:
            return False
        os.replace(temporary, path)
    except FileNotFoundError:
        return False
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
    _sync_folder(os.path.dirname(path))
    return True


def _write_temporary(path: str, content: bytes, original: os.stat_result | None) -> str:
    # One name per file, so the next write clears away what a killed one left.
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f".{name[:50]}{_TEMPORARY_SUFFIX}")
    with suppress(FileNotFoundError):
        os.unlink(temporary)
    descriptor = os.open(
        temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if original else 0o666
    )
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            if original:
                with suppress(OSError):
                    os.fchown(descriptor, original.st_uid, original.st_gid)
                os.fchmod(descriptor, stat.S_IMODE(original.st_mode))
            file.flush()
            os.fsync(descriptor)
    except BaseException:
        os.unlink(temporary)
        raise
    return temporary


def _sync_folder(folder: str) -> None:
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
