"""What `netgain check` does for each section: read and validate its files, without the analysis.

A module here is named for its section. Its `check(config, read)` yields one line on each thing that it found
in order, and raises an `InputError` with every problem.
"""
