"""Warnings about the files and folders that a search skipped."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tui.core.errors import InputError
from tui.core.wording import list_names
from tui.data.discovery.search import MAX_DEPTH, Search
from tui.data.discovery.unsupported import describe_leftover
from tui.data.recording import Model, ReadOptions, Recording
from tui.data.timeline.finder import run_name

PASSED_OVER = ": passed over: "  # in a warning, between the files and the reason
PassedOver = tuple[Path, str]  # and the reason


class NothingFound(InputError):
    """A path holds no recording. `passed_over` lists anything in it that looked like one."""

    def __init__(self, message: str, passed_over: Sequence[PassedOver]) -> None:
        super().__init__(message)
        self.passed_over = passed_over


def passed_over_in(folders: Sequence[Path], taken: Collection[Path], search: Search) -> Iterator[PassedOver]:
    """Folders that were not searched, and files that look like recordings but belong to none."""
    for folder in folders:
        listing = search.listing(folder)
        if not (listing.files or listing.folders or os.access(folder, os.R_OK | os.X_OK)):
            yield folder, "no permission to read"
        if len(folder.parts) - len(search.start.parts) >= MAX_DEPTH:
            yield from ((child, f"more than {MAX_DEPTH} levels down; open it by itself") for child in listing.folders)
        left = [file for file in listing.files if file not in taken]
        used = [file for file in listing.files if left and file in taken]
        runs, patterns = set(map(run_name, used)), set(map(_without_numbers, used))
        for file in left:
            if runs and run_name(file) in runs:
                continue
            if reason := describe_leftover(file, search, _without_numbers(file) in patterns):
                yield file, reason


def _without_numbers(file: Path) -> str:
    return re.sub("[0-9]+", "0", file.name)


def notices(passed_over: Sequence[PassedOver], top: Path) -> list[str]:
    """One warning for each reason."""
    names: dict[str, list[str]] = {}
    for path, reason in passed_over:
        names.setdefault(reason, []).append(str(path.relative_to(top)))
    return [f"{list_names(listed)}{PASSED_OVER}{reason}." for reason, listed in names.items()]


def with_warnings(recording: Recording, warnings: Sequence[str]) -> Recording:
    return replace(recording, read=partial(_read, recording, warnings)) if warnings else recording


def _read(recording: Recording, warnings: Sequence[str], options: ReadOptions) -> Model:
    try:
        model = recording.read(options)
    except InputError as error:
        raise InputError(" ".join([f"{str(error).rstrip('.')}.", *warnings])) from error
    return replace(model, warnings=(*model.warnings, *warnings))
