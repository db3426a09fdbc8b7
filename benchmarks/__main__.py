"""Runs the named benchmarks, or all of them, and prints Markdown tables. Each module has a `run()` of rows."""

import os
import subprocess
import sys
from importlib import import_module

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

NAMES = ["pipeline", "baseline", "copula", "evidence", "layer", "layer_power", "sweeps", "models", "meta", "kinetics"]
NAMES += ["meta_sites", "sample_size", "models_large", "kinetics_long", "kinetics_coverage"]
NAMES += ["missing", "missing_coverage", "survival", "survival_large", "survival_coverage", "release"]
NAMES += ["added_value", "verdicts"]

if len(sys.argv) == 2:
    print(f"\n### {sys.argv[1]}\n\n| Task | CPU s | Peer | Peer CPU s | Faster | Note |\n|---|--:|---|--:|--:|---|")
    for row in import_module(f"benchmarks.{sys.argv[1]}").run():
        print(row, flush=True)
else:
    # A process each, so that peak memory is the benchmark's own.
    for name in sys.argv[1:] or NAMES:
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)
