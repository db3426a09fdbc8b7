"""Run by the Python that has dcurves: its CPU seconds for one curve of a CSV file, and its net benefit at 10%."""

import sys
import time

import pandas as pd
from dcurves import dca

data, thresholds = pd.read_csv(sys.argv[1]), [i / 1000 for i in range(1000)]
start = time.process_time()
curve = dca(data, outcome="event", modelnames=["risk"], thresholds=thresholds)
print(time.process_time() - start, curve.query("model == 'risk' and threshold == 0.1")["net_benefit"].item())
