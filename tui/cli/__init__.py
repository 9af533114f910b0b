"""Parses the command line and gives the exit status. A command's module is imported when it runs."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from tui import __version__
from tui.cli.arguments import analyze, collect, explore, hardware, query, trace
from tui.cli.startup import collect_garbage_less_often, import_numpy_without_threads, importing
from tui.core.errors import InputError
from tui.core.text import printable
from tui.report.encoding import AS_WORDS

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gputui", description="Explore AMD GPU profiles in the terminal.")
    parser.add_argument("--version", action="version", version=f"gputui {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for group in (explore, analyze, query, collect, trace, hardware):
        group.add_commands(commands)
    completion = commands.add_parser("completion", help="print a completion script for your shell")
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))
    completion.set_defaults(parser=parser, commands=commands.choices)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=AS_WORDS)
    try:
        parser = build_parser()
        args = parser.parse_args(argv)
        if args.command is None:
            parser.print_help()
            return 0
        with importing():
            if args.command in ("open", "demo", "analyze", "query"):
                collect_garbage_less_often()
                import_numpy_without_threads()
            run = _command(args.command)
        status = run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit complains
        return EXIT_CLOSED_PIPE
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    except MemoryError:
        return _refuse("out of memory: the input is too large for this process's limit")
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


def _command(name: str) -> Callable[[argparse.Namespace], int]:
    """Only the command that runs is imported, which keeps the start quick."""
    match name:
        case "open":
            from tui.cli.commands.open import run
        case "demo":
            from tui.cli.commands.demo import run
        case "analyze":
            from tui.cli.commands.analyze.command import run
        case "query":
            from tui.cli.commands.query import run
        case "collect":
            from tui.cli.commands.collect import run
        case "trace":
            from tui.cli.commands.trace import run
        case "tail":
            from tui.cli.commands.tail import run
        case "doctor":
            from tui.cli.commands.doctor import run
        case "bench":
            from tui.cli.commands.bench import run
        case "completion":
            from tui.cli.commands.completion import run
    return run


def _refuse(message: str) -> int:
    print(f"gputui: {printable(message)}", file=sys.stderr)
    return EXIT_BAD_INPUT
