"""Which files a batch works on, and what each is called in its results."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from trackfit.errors import InputError
from trackfit.output import written_files
from trackfit.suffixes import TRACK_SUFFIXES, VIDEO_SUFFIXES
from trackfit.text import distinct, file_name, one_line

SUMMARY, INDEX = "summary.csv", "index.html"


def is_folder_of_inputs(path: Path) -> bool:
    """Whether the path is a folder, and not one that holds a single result and nothing else to work on."""
    return path.is_dir() and not (
        "tracks.csv" in written_files(path) and not _files_in(path, TRACK_SUFFIXES + VIDEO_SUFFIXES)
    )


def find_inputs(command: str, paths: Iterable[Path]) -> tuple[Path, ...]:
    """The files named and those directly in the folders named, each once. A result folder stands for its tracks."""
    suffixes, kind = (VIDEO_SUFFIXES, "video") if command == "run" else (TRACK_SUFFIXES, "track file")
    found: dict[str, Path] = {}
    for path in paths:
        if is_folder_of_inputs(path):
            files = _files_in(path, suffixes)
            if not files:
                raise InputError(f"{path} holds no {kind} ({' '.join(suffixes)}). Name the files, or another folder.")
        else:
            files = [path / "tracks.csv" if path.is_dir() else path]
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    return tuple(found.values())


def labels(paths: Sequence[Path]) -> list[str]:
    """Each file's name, with just as many of its folders as tell it from the others."""
    parts = [Path(os.path.normpath(path.absolute())).parts[1:] for path in paths]
    endings = Counter(own[-depth:] for own in parts for depth in range(1, len(own) + 1))
    depths = [next((d for d in range(1, len(own)) if endings[own[-d:]] == 1), len(own)) for own in parts]
    return [one_line("/".join(own[-depth:])) for own, depth in zip(parts, depths, strict=True)]


def folder_names(labels: Sequence[str]) -> list[str]:
    """A different name for each result folder, with the file's ending only where names would clash without it."""
    stems = [file_name(label.removesuffix(Path(label).suffix)) for label in labels]
    counts = Counter(stem.casefold() for stem in stems)
    names = [
        stem if counts[stem.casefold()] == 1 else f"{stem}_{file_name(Path(label).suffix)}"
        for stem, label in zip(stems, labels, strict=True)
    ]
    return distinct([SUMMARY, INDEX, *names])[2:]


def _files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """In the order that people count in, without hidden files, Office's lock files and trackfit's own results."""
    ours = written_files(folder)
    try:
        files = [
            path
            for path in folder.iterdir()
            if path.suffix.lower() in suffixes and not path.name.startswith((".", "~$")) and path.name not in ours
        ]
    except OSError as error:
        raise InputError(f"{folder} cannot be listed: {error.strerror}. Check its permissions.") from error
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()))
