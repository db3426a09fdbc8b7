"""Formulas, and weighted binary and proportional-odds logistic fits, singly or in batches."""
