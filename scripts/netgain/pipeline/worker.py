"""A process that runs step scripts, any number at once, each in a fork of itself.

Importing pandas, SciPy and Matplotlib takes longer than most steps do. The worker imports what a script imports
and then forks, so only the first job pays. It never runs a script itself: no job sees what another has read or set.

Its arguments are modules to import until the first job comes. Its input is a socket, which hands it a line to
Snakemake for each job. There it reads the request, and answers with the job's process id and later with its exit code.
"""

import ast
import gc
import json
import logging
import os
import runpy
import select
import signal
import socket
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

# Collecting takes a twentieth of drawing a figure. Most jobs end before they have made this many objects.
OBJECTS_BETWEEN_COLLECTIONS = 250_000


def serve() -> None:
    """Run scripts until the input ends."""
    # Ctrl-C reaches the whole process group. The jobs stop, and the worker lives to say so.
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # imports make many objects and next to no garbage
    requests = socket.socket(fileno=sys.stdin.fileno())
    _import_while_idle(sys.argv[1:], requests)
    running: dict[int, int] = {}  # each job's line, by its process id
    signal.signal(signal.SIGCHLD, lambda *_: _report_ended(running))
    while lines := socket.recv_fds(requests, 1, 1)[1]:
        (line,) = lines
        script = _prepare(line)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # until the job is on the list
        job = os.fork()
        if job == 0:
            for other in (line, *running.values()):
                os.close(other)
            signal.signal(signal.SIGINT, interrupt)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        else:
            running[job] = line
            _answer(line, job)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        if job == 0:
            _run(script)


def _import_while_idle(modules: list[str], requests: socket.socket) -> None:
    for module in modules:
        if select.select([requests], [], [], 0)[0]:
            return
        with suppress(Exception):  # the job that needs it fails in the same way, and reports it
            import_module(module)


def _prepare(line: int) -> str:
    """Read a request, take on its folder and environment, and return its script."""
    with open(line, closefd=False) as asked:
        request = json.loads(asked.readline())
    os.chdir(request["folder"])
    os.environ.update(request["environment"])
    _import_ahead(request["script"])
    gc.freeze()  # else the job's first collection copies every page that it shares with the worker
    return request["script"]


def _report_ended(running: dict[int, int]) -> None:
    for job in list(running):
        with suppress(ChildProcessError):  # a second signal interrupted this loop, and has reported the job
            ended, status = os.waitpid(job, os.WNOHANG)
            if ended:
                line = running.pop(job)
                _answer(line, os.waitstatus_to_exitcode(status))
                os.close(line)


def _answer(line: int, number: int) -> None:
    with suppress(ConnectionError):  # Snakemake was killed
        os.write(line, b"%d\n" % number)


def _import_ahead(script: str) -> None:
    """Run the script's top-level imports, and before the first that draws, the rehearsal."""
    with suppress(Exception):
        statements = ast.parse(Path(script).read_bytes()).body
        imports: list[ast.stmt] = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
        exec(compile(ast.Module(imports, type_ignores=[]), script, "exec"), {})
        if script.endswith("_figures.py"):
            import_module("netgain.pipeline.rehearsal")


def _run(script: str) -> NoReturn:
    """What `python script` does, less the slow teardown of every module at the end."""
    code = 1
    try:
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        sys.argv = [script]
        runpy.run_path(script, run_name="__main__")
        code = 0
    except SystemExit as stop:
        code = int(bool(stop.code))
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
    except Exception:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            logging.shutdown()
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(code)


if __name__ == "__main__":
    serve()
    os._exit(0)
