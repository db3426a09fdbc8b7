"""Figures, drawn from result tables alone. Each function returns a matplotlib Figure."""
