"""Speed and accuracy beside each peer: `python -m benchmarks [name ...]`."""
