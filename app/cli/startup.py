"""Settings for the command's own process, which the library must not impose on a program that imports it."""

import gc
import io
import os
import sys


def tune_process() -> None:
    # The matrices are small: BLAS threads would slow the start, and then compete with the workers.
    for name in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A locale may lack a name's accents.
    # Imports and batches make many objects and few cycles, so the default of 700 collects in vain.
    gc.set_threshold(200_000, 20, 20)
