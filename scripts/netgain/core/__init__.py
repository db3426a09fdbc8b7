"""Calculations that every analysis shares."""
