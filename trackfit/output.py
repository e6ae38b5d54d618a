"""Write results so that nothing is lost: all or nothing, and never over an input or somebody else's file."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from trackfit.errors import InputError

PathLike = str | os.PathLike[str]

MANIFEST = ".trackfit.json"
"""In each result folder: the files that trackfit wrote there, with a digest of each."""

type Kind = Literal["fit", "batch", "simulation"]
# The first of these files that a folder's manifest lists tells what kind of output it holds.
_KINDS: dict[str, Kind] = {"fit.json": "fit", "summary.csv": "batch", "tracks.csv": "simulation"}
_STAGING = ".trackfit-"


@contextmanager
def atomic_file(
    path: PathLike, *, inputs: Iterable[PathLike] = (), is_ours: Callable[[Path], bool] | None = None
) -> Iterator[Path]:
    """Yield a path to write, which becomes `path` only if the block succeeds.

    `is_ours` tells from an existing file's content whether trackfit wrote it. Without it any file is replaced.
    """
    path = Path(path)
    check_file(path, inputs, is_ours)
    target = path.resolve()
    with _staging(target.parent, shown_as=path) as staging:
        yield staging / "new" / path.name
        (staging / "new" / path.name).replace(target)


@contextmanager
def atomic_folder(folder: PathLike, *, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield an empty folder to fill. If the block succeeds, its files replace the earlier result in `folder`.

    Files of the earlier result that the new one lacks are removed. Other people's files stay as they are, and one
    of ours that was edited since is kept under a new name. A result of another kind is refused.
    """
    folder = Path(folder)
    check_folder(folder)
    with _staging(folder, shown_as=folder) as staging:
        new, old = staging / "new", staging / "old"
        yield new
        _move_all(_plan(new, folder, old, tuple(inputs)))


def check_file(path: Path, inputs: Iterable[PathLike], is_ours: Callable[[Path], bool] | None) -> None:
    """Refuse a file that `atomic_file` must not replace."""
    if path.exists():
        if not path.is_file():
            raise InputError(f"{path} is not a regular file, so it cannot be written. Give the name of a file.")
        _refuse_input(path, inputs)
        if is_ours and path.stat().st_size and not is_ours(path):
            raise _not_ours(path)
        if path.name in written_files(path.parent):
            raise InputError(f"{path} is part of the result in that folder. Choose another output with -o.")


def check_folder(folder: PathLike, kind: Kind | None = None) -> None:
    """Refuse a result folder that cannot be made, or holds another kind of output. Call this before long work."""
    nearest = next(path for path in (Path(folder), *Path(folder).absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and the results need a folder. Choose another name with -o.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is a folder that you may not write to. Choose another with -o.")
    written = written_files(Path(folder))
    held = _kind(written)
    if kind and held not in (None, kind) and any(Path(folder, name).exists() for name in written):
        raise InputError(f"{folder} holds a {held}, which a {kind} would replace. Choose another folder with -o.")


def is_intact(folder: PathLike) -> bool:
    """Whether `folder` holds a whole result, just as it was written."""
    written = written_files(Path(folder))
    return bool(written) and all(digest(Path(folder, name)) == known for name, known in written.items())


def written_files(folder: Path) -> dict[str, str]:
    """The files that trackfit wrote in a folder, with the digest that each had."""
    try:
        listed = dict(json.loads((folder / MANIFEST).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}
    # A result folder may come from a stranger, so its list cannot reach outside it.
    inside = folder.resolve()
    return {
        name: known
        for name, known in listed.items()
        if isinstance(known, str) and (folder / name).parent.resolve().is_relative_to(inside)
    }


def digest(path: Path) -> str | None:
    """A fingerprint of a file's content, or None if it is not a file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _kind(names: Iterable[str]) -> Kind | None:
    return next((kind for name, kind in _KINDS.items() if name in names), None)


@contextmanager
def _staging(folder: Path, shown_as: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`, so on the same disk. A failure leaves no new folder behind.

    It holds the empty folder `new`, and a lock that tells it from one that a killed run left.
    """
    from filelock import FileLock

    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        with ExitStack() as cleanup:
            for path in reversed(missing):
                cleanup.callback(_remove_if_empty, path)
            folder.mkdir(parents=True, exist_ok=True)
            for earlier in folder.glob(f"{_STAGING}*/new"):
                _clear_if_abandoned(earlier.parent)
            # Not mkdtemp: on Windows, files keep its owner-only permissions when they are moved out.
            staging = folder / f"{_STAGING}{secrets.token_hex(4)}"
            staging.mkdir()
            cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
            cleanup.enter_context(FileLock(staging / "lock"))
            (staging / "new").mkdir()
            yield staging
    except OSError as error:
        raise InputError(
            f"{shown_as} could not be written: {error.strerror or error}. Any earlier result is unchanged. "
            "Check the free space, the permissions, and that no other program has the file open."
        ) from error


def _clear_if_abandoned(staging: Path) -> None:
    """Remove the scratch folder of a killed run, and the files that it had already moved out of it."""
    from filelock import FileLock

    if staging.is_symlink():
        return
    with suppress(OSError):  # Which includes a lock that a live run holds.
        with FileLock(staging / "lock", blocking=False):
            for name, known in written_files(staging / "new").items():
                moved = staging.parent / name
                is_inside = moved.resolve().is_relative_to(staging.parent.resolve())
                if is_inside and not (staging / "new" / name).exists() and digest(moved) == known:
                    moved.unlink()
        shutil.rmtree(staging)


def _plan(new: Path, folder: Path, old: Path, inputs: tuple[PathLike, ...]) -> list[tuple[Path, Path]]:
    """The moves that turn the earlier result into the new one. Every refusal comes before the first of them."""
    before = written_files(folder)
    after = {path.relative_to(new).as_posix(): digest(path) for path in sorted(new.rglob("*")) if path.is_file()}
    check_folder(folder, _kind(after))
    moves = []
    for number, name in enumerate(after | before):
        target = folder / name
        present = digest(target)
        if name not in after:
            if present == before[name] and not _is_input(target, inputs):
                moves.append((target, old / str(number)))
        elif present == after[name]:
            if name not in before:
                del after[name]  # It happens to be right already, but it is still not ours to remove later.
        else:
            if os.path.lexists(target):
                _refuse_input(target, inputs)
                if name not in before or present is None:
                    raise _not_ours(target)
                kept = target.with_stem(f"{target.stem}.edited-{present[:6]}")
                moves.append((target, old / str(number) if present == before[name] else kept))
            moves.append((new / name, target))
    (new / MANIFEST).write_text(json.dumps(after, indent=1), encoding="utf-8")
    if (folder / MANIFEST).is_file():
        moves.append((folder / MANIFEST, old / MANIFEST))
    return [*moves, (new / MANIFEST, folder / MANIFEST)]


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make every move or, after Ctrl-C or a locked file, none."""
    with ExitStack() as undo:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            undo.callback(_move_back, source, target)
            source.replace(target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        target.replace(source)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _is_input(path: Path, inputs: Iterable[PathLike]) -> bool:
    return path.exists() and any(Path(other).exists() and path.samefile(other) for other in inputs)


def _refuse_input(path: Path, inputs: Iterable[PathLike]) -> None:
    if _is_input(path, inputs):
        raise InputError(f"{path} is an input, and trackfit never overwrites one. Choose another output with -o.")


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} exists and trackfit did not write it, so it was left alone. Move it, or choose another output with -o."
    )
