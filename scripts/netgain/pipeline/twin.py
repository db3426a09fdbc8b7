"""A fork of a running job, which draws the copy to share while the job draws the exact one."""

import os
from typing import NoReturn

# In a job's environment, it says that the run has several cores and that the job's process is safe to fork.
MAY_FORK = "NETGAIN_MAY_FORK"
_KILLED = "Error: the process that drew the copy to share was killed. It may have run out of memory."


class Twin:
    """Creating one forks. Both processes go on from there, and `is_fork` tells them apart."""

    def __init__(self) -> None:
        reader, writer = os.pipe()
        self._id = os.fork()
        self.is_fork = self._id == 0
        os.close(reader if self.is_fork else writer)
        self._pipe = writer if self.is_fork else reader

    def end(self, failure: str) -> NoReturn:
        """In the fork: hand over what went wrong, if anything did, and stop."""
        with os.fdopen(self._pipe, "w", encoding="utf-8") as pipe:
            pipe.write(failure)
        os._exit(0)

    def wait(self) -> str:
        """In the job: what went wrong in the fork, or nothing."""
        with os.fdopen(self._pipe, encoding="utf-8") as pipe:
            failure = pipe.read()
        return _KILLED if os.waitpid(self._id, 0)[1] else failure
