"""`gputui open`: starts the explorer."""

from __future__ import annotations

import gc
import io
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tui.cli.locate import shown_path
from tui.cli.read_options import find_as_named, read_options
from tui.cli.startup import import_textual_with_short_frames, importing
from tui.core.errors import InputError
from tui.data.recording import ReadOptions
from tui.report.encoding import AS_CELLS

if TYPE_CHECKING:
    from textual.screen import Screen


def run(args: Namespace) -> int:
    paths = args.paths or ["."]
    options = read_options(args, interactive=True)
    return run_app(paths, options, args.theme, args.baseline, roofline=args.roofline, step=args.step, watch=args.watch)


def run_app(
    paths: Sequence[str],
    options: ReadOptions,
    theme: str | None,
    baseline: str | None = None,
    start: tuple[str, Callable[[], Screen[None]]] | None = None,
    roofline: str | None = None,
    step: str | None = None,
    watch: bool = False,
) -> int:
    """Starts on the first recording, or else on `start`: a screen's name, and a function that imports and makes it."""
    found = [(shown_path(path), find_as_named(path, roofline)) for path in paths]
    against = (shown_path(baseline), find_as_named(baseline, roofline)) if baseline else None
    if against and not any(other.kind == found[0][1][0].kind for other in against[1]):
        raise InputError(f"--baseline: {baseline} holds no recording of the same kind as {found[0][1][0].path}")
    if watch:
        found = [(root, sorted(recordings, key=lambda one: one.is_profile)) for root, recordings in found]
        if found[0][1][0].is_profile:
            raise InputError(f"--watch is for compiled kernels, and {paths[0]} holds none")
        if not Path(paths[0]).expanduser().exists():
            raise InputError(f"--watch cannot follow {paths[0]}, which is on another host; run gputui there")
    if step is not None and (first := found[0][1][0]).kind != "timeline":
        raise InputError(f"--step: {first.path} is not a timeline, so it has no steps")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        instead = "--plain prints lines" if start else "`gputui analyze` prints a report"
        raise InputError(f"this needs a terminal (with ssh, add -t); {instead}")

    with importing():
        import_textual_with_short_frames()
        from tui.app import GputuiApp
        from tui.config.settings import load_settings

        app = GputuiApp(found, options, load_settings(theme), against, start, step)
    app.follows_builds = watch
    # Painting makes many small objects. At the usual threshold they set off full collections, which are felt as lag.
    gc.set_threshold(50_000)
    if isinstance(sys.stderr, io.TextIOWrapper):  # where Textual draws
        sys.stderr.reconfigure(errors=AS_CELLS)
    app.run()
    return app.return_code or 0
