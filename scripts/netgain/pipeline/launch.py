"""`netgain run`: Snakemake with our Snakefile, in this process, so that signals and the exit code are its own."""

import io
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import redirect_stderr, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

import yaml
from snakemake.cli import args_to_api, parse_args
from snakemake.utils import available_cpu_count
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_report_plugins.registry import ReportPluginRegistry

from netgain.config.load import read_yaml
from netgain.errors import VERBOSE, InputError
from netgain.pipeline.folder import check_writable

_CONFIG_FILES = (".yaml", ".yml", ".json")
_REPORT_WRITER = "snakemake.report"


def launch(arguments: Sequence[str], root: Path) -> bool:
    """Did it succeed? `arguments` are Snakemake's, but `--verbose` asks for its ordinary output, not for debugging."""
    if "--verbose" in arguments:
        os.environ[VERBOSE] = "1"
    arguments = [f"--snakefile={root / 'Snakefile'}", *(a for a in arguments if a != "--verbose")]
    deferred = not any(argument.startswith(("--report", "--help", "-h")) for argument in arguments)
    if deferred:
        _defer_snakemakes_report()
        _import_without("yte", "numpy")  # it reads profiles, and needs NumPy only for templates that return arrays
        _import_without("smart_open", "requests")  # it reads our rules, which are local files
    # Snakemake reads the config with this loader, of which PyYAML has a faster build.
    vars(yaml)["FullLoader"] = getattr(yaml, "CFullLoader", yaml.FullLoader)
    parser, options = _parsed(arguments)
    if deferred and (options.report or options.reporter):  # a profile asks for it
        ReportPluginRegistry().collect_plugins()
        parser, options = _parsed(arguments)
    free_targets(options)
    for path in options.configfile or ():
        read_yaml(path)  # Snakemake would read it first, and give a traceback
    if not options.directory:
        check_writable()
    if options.cores is None and options.jobs is None and options.executor in (None, "local"):
        options.cores = available_cpu_count()
    return bool(args_to_api(options, parser))


def _defer_snakemakes_report() -> None:
    """Snakemake imports the writer of its own `--report` to list that one's options, and does without if it cannot."""
    if _REPORT_WRITER not in sys.modules:
        sys.modules[_REPORT_WRITER] = ModuleType(_REPORT_WRITER)
        ReportPluginRegistry()
        del sys.modules[_REPORT_WRITER]


def _import_without(module: str, optional: str) -> None:
    """Import a module as if one that it can do without, and that is slow to import, were not installed."""
    if optional not in sys.modules:
        sys.modules[optional] = None  # type: ignore[assignment]
        with suppress(ImportError):
            import_module(module)
        del sys.modules[optional]


def _parsed(arguments: list[str]) -> tuple[ArgumentParser, Namespace]:
    """Snakemake's reading of the arguments and profiles, without its line about our own default profile."""
    said = io.StringIO()
    try:
        with redirect_stderr(said):
            return parse_args(arguments)
    except WorkflowError as error:
        raise InputError(" ".join(str(error).split())) from None
    except SystemExit as stop:
        if stop.code:  # its last line names the mistake; the rest is a usage of 150 lines
            mistake = re.sub(r"^.*?[Ee]rror: ", "", said.getvalue().strip().rpartition("\n")[2])
            raise InputError(f"{mistake.rstrip('.')}. `netgain run --help` lists the options.") from None
        raise


def free_targets(options: Namespace) -> None:
    """`--configfile` and `--config` take every word that follows them. Give back those that are targets."""
    files = list(options.configfile or ())
    targets = [path for path in files[1:] if Path(path).suffix.lower() not in _CONFIG_FILES]
    if targets:
        options.configfile = [path for path in files if path not in targets]
    entries = list(options.config or ())
    if any("=" not in entry for entry in entries[1:]):
        targets += [entry for entry in entries[1:] if "=" not in entry]
        options.config = [entry for entry in entries if entry not in targets]
    options.targets = {*options.targets, *(Path(target).as_posix() for target in targets)}
