"""Snakemake finds a logger plugin by the name of its package. profiles/default asks for this one."""

from netgain.pipeline.terminal import Terminal as LogHandler

__all__ = ["LogHandler"]
