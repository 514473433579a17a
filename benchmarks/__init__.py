"""Measurements on real data. docs/benchmarks.md gives the commands and the figures."""

import os

# As the `annor` command does, and before NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
