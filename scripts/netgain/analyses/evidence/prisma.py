"""The flow of records through a systematic review (Page et al. 2021), and whether its counts add up."""

import pandas as pd

from netgain.core.stages import Stage
from netgain.errors import InputError

_MAX_LINES = 100


def stages(flow: pd.DataFrame) -> list[Stage]:
    """Group the lines (`phase`, `kind`, `label`, `n`) of a flow by stage."""
    found: list[Stage] = []
    lines = list(zip(flow["phase"], flow["kind"], flow["label"], flow["n"], strict=True))
    sources = [(label, n) for _, kind, label, n in lines if kind == "source"]
    for phase, kind, label, n in lines:
        if kind == "stage":
            found.append(Stage(phase, label, n, [] if found else sources))
        elif kind == "removed":
            if not found:
                raise InputError(f"evidence.prisma: {label!r} is removed before any stage. Put it after one.")
            found[-1].removed.append((label, n))
    return found


def check_flow(flow: pd.DataFrame) -> None:
    """Raise an `InputError` that names each stage whose count does not follow from the lines above it."""
    if flow.empty:
        return
    if len(flow) > _MAX_LINES:
        raise InputError(f"evidence.prisma has {len(flow):,} lines; the limit is {_MAX_LINES}. Merge some.")
    boxes = stages(flow)
    if not boxes:
        raise InputError("evidence.prisma has no line of kind `stage`. Add one for each box of the diagram.")
    problems = []
    expected = sum(n for _, n in boxes[0].details) if boxes[0].details else boxes[0].n
    origin = "its sources sum to"
    for stage in boxes:
        if stage.n != expected:
            problems.append(f"the stage {stage.label!r} has {stage.n:,}, but {origin} {expected:,}. Mend the counts.")
        expected = stage.n - sum(n for _, n in stage.removed)
        origin = "the stage before it less its removals leaves"
    if boxes[-1].removed:
        problems.append(f"the last stage, {boxes[-1].label!r}, is followed by removals. Add the stage that they leave.")
    if problems:
        raise InputError("\n".join(f"evidence.prisma: {problem}" for problem in problems))
