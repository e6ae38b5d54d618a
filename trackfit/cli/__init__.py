"""The `trackfit` command. It parses options, calls the library and prints."""

import atexit
import gc
import io
import os
import signal
import sys

from trackfit.cli.group import cli

__all__ = ["cli", "main"]


def main() -> None:
    # Matrices and patches are tiny, and thread pools only spin on cores that decoding and batches need.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows would otherwise get a code page that has no minus sign.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Being told to end is like Ctrl-C: half-written results are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # At exit Python would search the libraries' many objects for garbage, which is a tenth of a short run.
    atexit.register(gc.freeze)
    # Nor does importing them make any, and arrays are freed without the collector.
    gc.set_threshold(200_000)
    cli(prog_name="trackfit")
