"""The `netgain` command: start a study folder, check it, and run the workflow in it.

Each command imports what it needs, so that `run` loads no NumPy and `--help` answers at once.
"""

import argparse
import codecs
import gc
import io
import math
import shlex
import sys
from itertools import chain
from pathlib import Path
from typing import NoReturn

from netgain import __version__
from netgain.errors import InputError, exit_on_error
from netgain.files import ROOT
from netgain.pipeline.study_folder import CONFIG, start_demo, start_study
from netgain.pipeline.worker import OBJECTS_BETWEEN_COLLECTIONS
from netgain.pipeline.workers import COMMON_MODULES, FORKS, TABLE_MODULES

# Options of `init` that mean nothing without another.
_NEEDS = [("time", "horizon"), ("horizon", "time"), ("competing", "time"), ("competing", "event"), ("event", "outcome")]


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        run(sys.argv[2:])
    options = _parser().parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with exit_on_error():
        if options.command == "init":
            init(options)
        else:
            check(options.configfile)


def run(arguments: list[str]) -> NoReturn:
    """Run the workflow in the current folder."""
    if _expects_jobs(arguments):
        wants_table = any(argument.endswith(".csv") for argument in arguments)
        FORKS.prepare(TABLE_MODULES if wants_table else COMMON_MODULES)  # while this process imports Snakemake
    gc.disable()  # imports make many objects and next to no garbage
    from netgain.pipeline.launch import launch

    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    with exit_on_error():
        succeeded = launch(arguments, ROOT)
    gc.freeze()  # Python would otherwise sift all of Snakemake's objects as it ends
    sys.exit(0 if succeeded else 1)


def _expects_jobs(arguments: list[str]) -> bool:
    """A guess, which decides only how early the worker starts: not for a dry run, nor if the report looks current."""
    if {"-n", "--dry-run"}.intersection(arguments):
        return False
    if any(argument.startswith(("--config", "--force")) for argument in arguments):
        return True
    try:
        finished = Path("results/report.html").stat().st_mtime
        return any(path.stat().st_ctime > finished for path in chain(CONFIG.parent.glob("*"), Path("data").rglob("*")))
    except OSError:
        return True


def init(options: argparse.Namespace) -> None:
    """Copy the demo into a folder, or write a starter config there."""
    given = {name: value for name, value in vars(options).items() if value and name not in ("command", "folder")}
    if not given:
        start_demo(options.folder)
        return
    if "export" not in given:
        raise InputError("Those options describe your export. Name it with --from FILE.")
    for option, needed in _NEEDS:
        if option in given and needed not in given:
            raise InputError(f"--{option} needs --{needed}.")
    from netgain.pipeline.starter import Choices

    start_study(options.folder, Choices(**given))


def check(configfile: Path) -> None:
    from netgain.pipeline.check import check_study

    findings, problems = check_study(configfile, ROOT)
    for finding in findings:
        print(finding if finding.startswith("Warning: ") else f"OK  {finding}", flush=True)
    option = "" if configfile == CONFIG else f" --configfile {shlex.quote(str(configfile))}"
    if problems:
        error = InputError("\n".join(problems))
        error.add_note(
            f"Next: mend {'that' if len(problems) == 1 else 'those'}, then run `netgain check{option}` again."
        )
        raise error
    print(f"No problems found. Next: netgain run{option}")


def encoding(name: str) -> str:
    try:
        "a".encode(name)  # some codecs, such as hex, are no text encodings
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(name) from None


def duration(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("give a number above 0, in the unit of the time")
    return float(text)


def risks(text: str) -> list[float]:
    values = [float(part) for part in text.split(",")]
    if not all(0 < value < 1 for value in values):
        raise argparse.ArgumentTypeError("give risks between 0 and 1; for 5%, write 0.05")
    return list(dict.fromkeys(values))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="netgain", description="Would this prediction model, or this added marker, change clinical decisions?"
    )
    parser.add_argument("--version", action="version", version=f"netgain {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    _add_init_options(commands.add_parser("init", help="make a study folder; nothing in it is overwritten"))
    verify = commands.add_parser("check", help="list every problem with the config and the data")
    verify.add_argument("--configfile", type=Path, default=CONFIG, metavar="FILE")
    commands.add_parser("run", help="run the workflow here, on all cores; further arguments go to Snakemake")
    return parser


def _add_init_options(parser: argparse.ArgumentParser) -> None:
    parser.description = "With --from, --outcome and --predictors, the config runs as it is. With no option: the demo."
    parser.add_argument("folder", type=Path, metavar="DIR")
    add = parser.add_argument_group("your export").add_argument
    add("--from", dest="export", type=Path, metavar="FILE", help="a table with a row per patient or admission")
    add("--encoding", type=encoding, help="of a text file that is not UTF-8, UTF-16 or Windows-1252")
    add("--sheet", help="of a workbook; by default the widest visible one")
    add = parser.add_argument_group("your question").add_argument
    add("--outcome", metavar="COLUMN", help="what to predict")
    add("--event", metavar="VALUE", help="the outcome's value for the event, unless it is yes/no or 0/1")
    add("--predictors", nargs="+", action="extend", metavar="A,B", help="the columns of the clinical model")
    add("--marker", dest="markers", action="append", metavar="M", help="a column to add to it, or a term: log(crp)")
    add("--patient", metavar="COLUMN", help="the id, if a patient can have several rows")
    add("--thresholds", type=risks, metavar="0.1,0.2", help="the risks at which a clinician would act")
    add = parser.add_argument_group("time to event").add_argument
    add("--time", action="append", metavar="COLUMN", help="the follow-up time; or START,END for two columns of dates")
    add("--horizon", type=duration, metavar="H", help="the time by which to predict; in days, for dates")
    add("--competing", action="append", metavar="VALUE", help="the outcome's value for what rules the event out")
