# Needs: every published file. Makes: the manifest, the report and its workbook.

if not PUBLISHED:
    sys.exit("Error: the config switches no analysis on. Add a section such as `cohort:`.")


rule manifest:
    """Which tables were made, by which step, and are they unchanged since?"""
    input:
        settings=settings("manifest", sections=[{key: s[key] for key in ("files", "synthetic")} for s in PUBLISHED]),
        files=[path for path in published_files() if path.endswith((".csv", "provenance.json"))],
    output:
        manifest="results/manifest.csv",
    log:
        "logs/manifest.log",
    localrule: True
    script:
        "../../scripts/steps/manifest.py"


rule report:
    """The answer, with its figures, tables, cautions and methods, on one page."""
    input:
        settings=settings("report", sections=PUBLISHED),
        manifest=rules.manifest.output.manifest,
        files=published_files(),
    output:
        page="results/report.html",
        workbook="results/tables.xlsx",
    log:
        "logs/report.log",
    localrule: True
    script:
        "../../scripts/steps/report.py"
