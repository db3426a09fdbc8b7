"""Would this prediction model, or this added marker, change clinical decisions?

Importing this package loads no NumPy: the Snakefile imports it on every call.
"""

__version__ = "0.1.0"
