"""The library's packages depend one way, and the statistics know nothing of the workflow."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

from support import ROOT

LIBRARY = ROOT / "scripts/netgain"
OUTER = {"cli", "checks", "pipeline", "report", "figures", "config", "snakemake", "matplotlib"}


def imports():
    found = defaultdict(set)
    for path in LIBRARY.rglob("*.py"):
        own = path.relative_to(LIBRARY).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                found[own] |= {name.removeprefix("netgain.").split(".")[0] for name in names} - {own}
    return found


def test_packages_depend_one_way():
    order = list(TopologicalSorter(imports()).static_order())  # raises on a cycle
    assert order.index("core") < order.index("baseline") < order.index("cli")


def test_statistics_import_no_config_files_figures_or_workflow():
    graph = imports()
    assert not {package: used & OUTER for package, used in graph.items() if package not in OUTER and used & OUTER}
    assert not [package for package, used in graph.items() if "snakemake" in used]
