"""Measurements on real data. docs/benchmarks.md gives the commands and the figures."""

import os

from annor_web.home import leave_servers

# Only a benchmark that asks for them uses the servers.
SERVERS = leave_servers()

# As the `annor` command does, and before NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
