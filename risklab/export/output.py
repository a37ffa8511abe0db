"""Write an export atomically, and never replace a file that an export did not write.

A manifest in the output directory maps each exported path to its SHA-256 digests. An existing
file is replaced only if its digest is listed, so a file that was edited since belongs to the user.
Nothing is ever deleted: files that only an earlier export wrote stay, and stay in the manifest.
"""

import errno
import hashlib
import json
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path, PureWindowsPath

MANIFEST_NAME = ".risklab-export.json"
type _Manifest = dict[str, list[str]]


class ExportConflictError(Exception):
    """The export would replace files that it does not own. Nothing was written.

    Attributes
    ----------
    paths : list of str
        The conflicting paths, relative to the output directory.
    """

    def __init__(self, paths: list[str]) -> None:
        super().__init__(paths)
        self.paths = paths


class ExportFiles:
    """The contents of an export, held in memory until `open_export` commits them."""

    def __init__(self, directory: Path) -> None:
        self.contents: dict[str, bytes] = {}
        self._directory, self._manifest = directory, _read_manifest(directory)

    def add_file(self, path: str, content: str | bytes) -> None:
        """Add a file.

        Parameters
        ----------
        path : str
            Relative path with `/` separators. Its parent directories are created.
        content : str or bytes
            Text is encoded as UTF-8, with its line endings unchanged.
        """
        is_relative = not PureWindowsPath(path).drive and "\\" not in path
        if not is_relative or {"", ".", "..", MANIFEST_NAME} & set(path.split("/")):
            raise ValueError(f"path must be a file inside the output directory, got {path!r}")
        data = content.encode() if isinstance(content, str) else content
        if self.contents.setdefault(path, data) != data:
            raise ValueError(f"path {path!r} was already added with different content")

    def check_conflicts(self) -> tuple[_Manifest, _Manifest]:
        """Raise `ExportConflictError` if a file added so far would replace one of the user's.

        Returns
        -------
        tuple of dict
            The manifests that hold during and after the writing of these files.
        """
        manifest = self._manifest
        digests = {path: [_compute_digest(data)] for path, data in self.contents.items()}
        owned = {path: sorted({*manifest.get(path, []), *digests[path]}) for path in digests}
        if conflicts := {_find_conflict(self._directory, p, owned[p]) for p in owned} - {""}:
            raise ExportConflictError(sorted(conflicts))
        return manifest | owned, manifest | digests


@contextmanager
def open_export(output_directory: str | os.PathLike[str]) -> Iterator[ExportFiles]:
    """Collect files, and write all of them or none when the block exits without an exception.

    Parameters
    ----------
    output_directory : str or path-like
        Created if it does not exist. Pass a user's string unchanged, as `Path("")` means `"."`.

    Raises
    ------
    ValueError
        If `output_directory` is empty.
    ExportConflictError
        If a path is taken by anything but an unedited exported file or an identical file.
    OSError
        If writing fails. The previous files are then unchanged.
    """
    if not os.fspath(output_directory):
        raise ValueError("output_directory must not be empty")
    directory = Path(output_directory)
    if directory.exists() and not directory.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(directory))
    files = ExportFiles(directory)
    yield files

    # The first manifest lists old and new digests, so an export that is killed can be rerun.
    first, last = map(_encode_manifest, files.check_conflicts())
    with _defer_signals():
        _write_atomically(directory, [first, *files.contents.items(), last])


def _compute_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _encode_manifest(manifest: Mapping[str, list[str]]) -> tuple[str, bytes]:
    return MANIFEST_NAME, json.dumps({"sha256": manifest}, indent=1, sort_keys=True).encode()


def _read_manifest(directory: Path) -> _Manifest:
    try:
        entries = json.loads((directory / MANIFEST_NAME).read_bytes())["sha256"]
        return {path: list(map(str, digests)) for path, digests in entries.items()}
    except FileNotFoundError:
        return {}
    except ValueError, LookupError, TypeError, AttributeError:
        raise ExportConflictError([MANIFEST_NAME]) from None


def _find_conflict(directory: Path, path: str, owned_digests: list[str]) -> str:
    """Return `path` or the parent of it that belongs to the user, or "" if neither does."""
    for parent in reversed(Path(path).parents[:-1]):
        entry = directory / parent
        if entry.is_symlink() or (entry.exists() and not entry.is_dir()):
            return parent.as_posix()
    target = directory / path
    if not target.exists(follow_symlinks=False):
        return ""
    is_regular = target.is_file(follow_symlinks=False)
    return "" if is_regular and _compute_digest(target.read_bytes()) in owned_digests else path


@contextmanager
def _defer_signals() -> Iterator[None]:
    """Deliver SIGINT and SIGTERM after the block, so that they cannot leave a partial export."""
    received: list[int] = []
    try:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    previous = signal.signal(number, lambda number, _: received.append(number))
                    stack.callback(signal.signal, number, previous)
            yield
    finally:
        for received_number in received:
            signal.raise_signal(received_number)


def _create_directory(directory: Path, rollback: ExitStack) -> None:
    if not directory.is_dir():
        _create_directory(directory.parent, rollback)
        if not directory.is_dir():  # "new/.." exists once "new" does
            directory.mkdir()
            rollback.callback(directory.rmdir)


def _write_atomically(directory: Path, writes: list[tuple[str, bytes]]) -> None:
    """Stage every file, then rename each into place in order. Roll back if any step fails."""
    target = directory
    try:
        with ExitStack() as directory_rollback:
            _create_directory(directory, directory_rollback)
            with (
                tempfile.TemporaryDirectory(prefix=".risklab-", dir=directory) as staging,
                ExitStack() as rollback,
            ):
                for index, (path, data) in enumerate(writes):
                    target = directory / path
                    Path(staging, f"{index}.new").write_bytes(data)
                    if target.exists():  # a copy, because FAT drives have no hard links
                        shutil.copy2(target, Path(staging, f"{index}.old"))
                        shutil.copymode(target, Path(staging, f"{index}.new"))
                for index, (path, _) in enumerate(writes):
                    target, backup = directory / path, Path(staging, f"{index}.old")
                    _create_directory(target.parent, rollback)
                    Path(staging, f"{index}.new").replace(target)
                    if backup.exists():
                        rollback.callback(backup.replace, target)
                    else:
                        rollback.callback(target.unlink, missing_ok=True)
                rollback.pop_all()
            directory_rollback.pop_all()
    except OSError as error:  # name the destination rather than a staged file
        raise OSError(error.errno, error.strerror, str(target)) from error
