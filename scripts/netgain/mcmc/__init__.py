"""Markov chain Monte Carlo that knows nothing of any model: moves, diagnostics and when to stop."""
