"""Each job leaves a receipt: the checksums of what it read and wrote. It is current only while they all hold.

Time stamps cannot tell that. They pass a table that was edited or restored from git, and all that `--touch` touched.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from netgain.files import write_whole
from netgain.pipeline.checksums import checksum

FOLDER = Path("work/receipts")


def write_receipt(job: str, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> None:
    write_whole(FOLDER / f"{job}.json", json.dumps({"inputs": inputs, "outputs": outputs}, indent=1).encode())


def without_receipt(settings: Mapping[str, str]) -> set[str]:
    """The files under results/ and work/ that no current receipt covers. Whatever makes them must run again.

    Parameters
    ----------
    settings
        Checksums to take in place of those on disk: those of the settings files that are about to be written.
    """

    @cache
    def current(path: str) -> str | None:
        return settings.get(path) or checksum(path)

    files = {path.as_posix() for folder in ("results", "work") for path in Path(folder).rglob("*")}
    for path in FOLDER.glob("*.json"):
        try:
            receipt = json.loads(path.read_bytes())
        except ValueError:  # cut short by a loss of power
            continue
        if all(current(file) == then for file, then in (receipt["inputs"] | receipt["outputs"]).items()):
            files -= receipt["outputs"].keys()
    return files
