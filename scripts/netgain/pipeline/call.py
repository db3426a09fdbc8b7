"""One call of Snakemake. Only a call that runs jobs, and holds the folder's lock, changes anything."""

import atexit
import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from netgain.config.load import Config
from netgain.errors import InputError, exit_on_error
from netgain.files import ROOT, write_whole
from netgain.pipeline import checksums
from netgain.pipeline.closing import CLOSING
from netgain.pipeline.folder import Lock, check_writable, make_work_private
from netgain.pipeline.receipts import without_receipt
from netgain.pipeline.settings import SettingsFiles
from netgain.release.stale import retire_report


class Call:
    """Stands between the rules and the settings files.

    While the Snakefile is read, Snakemake does not yet say what it was called to do. It does when it asks for
    the rules' inputs, so the lock is taken and the files are written then.
    """

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._lock = Lock()
        self._planning = False
        rules = Path(str(workflow.current_basedir))
        # A module that Snakemake fetches from a repository has no folder here, and uses the installed package's.
        self.root = rules.parents[1] if rules.is_dir() else ROOT
        atexit.register(self._lock.release)

    @contextmanager
    def reading_config(self) -> Iterator[None]:
        """End with one line for each mistake. A run that ends so leaves no report that looks current."""
        with exit_on_error():
            check_writable()
            try:
                yield
            except InputError:
                # Only a call that names its cores or jobs can have been meant to run.
                resources = self._workflow.resource_settings
                meant_to_run = (resources.cores or resources.nodes) and not self._workflow.output_settings.dryrun
                if meant_to_run and self._workflow.is_main_process and Path("work").is_dir() and self._lock.take():
                    retire_report()
                raise

    def settings_files(self, config: Config) -> SettingsFiles:
        self._settings = SettingsFiles(config, self._supply)
        return self._settings

    @property
    def _executes(self) -> bool:
        """False for a dry run, `--unlock`, `--summary`, `--report` and the like."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    @property
    def _runs_jobs(self) -> bool:
        return self._executes and not self._workflow.touch

    def _supply(self, path: str) -> str:
        """The path of a file that holds what the settings file `path` should."""
        if not self._workflow.is_main_process:  # a cluster job, for which the main process has written it
            return path
        with exit_on_error():
            if not self._planning:
                self._planning = True
                self._begin()
            content = self._settings.content(path)
            if Path(path).is_file() and Path(path).read_bytes() == content:
                return path
            # A call that runs no job gets a new file elsewhere, which makes the job due all the same.
            place = path if self._runs_jobs else Path(self._scratch.name, path).as_posix()
            write_whole(Path(place), content)
            return place

    def _begin(self) -> None:
        if self._executes and self._workflow.execution_settings.lock and not self._lock.take():
            raise InputError(
                "Another run is using this folder, so nothing was changed. Wait for it to end. If it was killed, "
                "and none of its jobs still runs, call `netgain run --unlock` first."
            )
        # Snakemake lists each folder once while it plans, and would miss the settings files written after that.
        self._workflow.iocache.deactivate()
        checksums.recall()
        wanted = {}
        if self._runs_jobs:
            atexit.register(checksums.keep, Path.cwd())  # before the lock is released
            if not make_work_private():
                CLOSING.warn("work/ holds patients' rows, and every user can open it. Ask its owner to close it.")
            wanted = {path: hashlib.sha256(self._settings.content(path)).hexdigest() for path in self._settings.paths}
        self._workflow.dag.forcefiles.update(without_receipt(wanted))

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        folder = tempfile.TemporaryDirectory(prefix="netgain-")
        atexit.register(folder.cleanup)
        return folder
