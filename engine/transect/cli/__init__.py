"""The `transect` command. Its modules import the engine only inside the commands."""

import gc
import multiprocessing
import os
import sys
import warnings
from collections.abc import Sequence

from cyclopts import App, Parameter

from transect.errors import Cancelled, TransectError

COMMANDS = {
    "explore": (
        "explore",
        "Fit, search, print the findings, save the session and open the viewer.",
    ),
    "view": ("pictures", "Open the viewer."),
    "search": ("explore", "Search a session again, with other settings."),
    "predict": ("answers", "Predict the rows of a table, as CSV."),
    "render": ("pictures", "Draw one view as PNG, SVG or PDF."),
    "replay": ("pictures", "Play a session's timeline, write it as a movie, or check it."),
    "report": ("pictures", "Write one HTML page that works offline."),
    "formula": ("answers", "Write the model out as text, LaTeX or Python."),
    "info": ("answers", "Print a session's summary."),
    "select": ("select", "Find which columns of a wide table predict which."),
    "plugins": ("plugins", "List plugins, show a component's options, or start a new plugin."),
}


def build_app() -> App:
    """The commands, each loaded only when it is used."""
    app = App(
        name="transect",
        help="See what a model has learned, and where to believe it. Try `transect explore`.",
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for place, (name, (module, summary)) in enumerate(COMMANDS.items()):
        app.command(f"transect.cli.{module}:{name}", name=name, help=summary, sort_key=place)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    from cyclopts import CycloptsError

    if arguments[:1] == ["--no-plugins"]:
        arguments = [*arguments[1:], "--no-plugins"]
    try:
        return build_app()(arguments, exit_on_error=False, print_error=False) or 0
    except BrokenPipeError:
        raise
    except (TransectError, CycloptsError, OSError) as error:
        from transect.cli.terminal import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, CycloptsError) else 1
    except MemoryError:
        print("Error: Out of memory. Use fewer rows, inputs, members or jobs.", file=sys.stderr)
        return 1


def main() -> None:
    """The entry point."""
    # Tasks are single-threaded, and a pool of BLAS threads only slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading numba makes many lasting objects, which the collector would go over and over.
    gc.set_threshold(100_000)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.showwarning = lambda message, *_: print(f"Note: {message}", file=sys.stderr)
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except (KeyboardInterrupt, Cancelled):
        print("Stopped.", file=sys.stderr, flush=True)
        for child in multiprocessing.active_children():
            child.kill()
        os._exit(130)  # an ordinary exit would wait for threads that are still compiling
    except BrokenPipeError:
        os._exit(141)
    gc.freeze()  # spares the exit a last collection
    sys.exit(status)
