"""One package for each section of the config.

Beside its statistics, a section may hold:

`settings.py`
    `resolve(config)` yields one line for each problem that the schema cannot see. It loads without NumPy.
`check.py`
    `check(config, read)` reads and validates the section's files for `netgain check`, without the analysis. It
    yields one line on each thing that it found in order, and raises an `InputError` with every problem.
`release.py`
    `TABLES` declares the columns of each result table, for the policy on what may be shared.
`figures.py`
    Figures, drawn from the section's tables.
`report.py`
    `section(results)` gives the verdict, exhibits, cautions and methods. `SETTINGS` is the class of
    `results.settings`.
"""
