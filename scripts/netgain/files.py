"""Where the workflow lies, checksums, and writing a file whole or not at all."""

import hashlib
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import BinaryIO

_PACKAGE = Path(__file__).parent
# A wheel carries the workflow inside the package; an editable install uses the checkout.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]


_LARGEST_SHIPPED = 1_000_000


def sha256(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def draft_of(path: Path) -> Path:
    """The name is fixed, so that a rerun clears what a crash left."""
    return path.with_name(f".{path.name}.part")


def stage(path: Path, content: bytes | Callable[[BinaryIO], object]) -> Path:
    """Write the draft of `path`, ready to be renamed. `content` is its bytes, or a function that writes them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_of(path)
    try:
        with draft.open("wb") as file:
            if callable(content):
                content(file)
            else:
                file.write(content)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
    return draft


def write_whole(path: Path, content: bytes) -> None:
    stage(path, content).replace(path)


def portable(path: str, folder: PurePath | None = None) -> str:
    """A path that names no user or machine: relative if it is inside the study's `folder`, else its name."""
    folder = folder or Path.cwd()
    whole = folder / path
    inside = whole.is_relative_to(folder) and ".." not in whole.parts
    return whole.relative_to(folder).as_posix() if inside else whole.name


def is_shipped_simulation(path: str, root: str | Path) -> bool:
    """Whether the file is, byte for byte, one of the simulated ones that the installation at `root` ships."""
    if not Path(path).is_file() or Path(path).stat().st_size >= _LARGEST_SHIPPED:
        return False
    checksum = sha256(path)
    return any(checksum in listed.read_text().split() for listed in Path(root, "data").glob("*/simulated.sha256"))
