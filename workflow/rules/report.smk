# Needs: every published file. Makes: the manifest, the report and its workbook, in both copies.

if not PUBLISHED:
    sys.exit("Error: the config switches no analysis on. Add a section such as `cohort:`.")

REPORT_POLICY = policy("report", exact=max(POLICIES.values()) == 1)


rule manifest:
    """Which tables were made, by which step, and are they unchanged since?"""
    input:
        settings=settings("manifest", sections=[{key: s[key] for key in ("files", "synthetic")} for s in PUBLISHED]),
        files=[path for path in published_files() if path.endswith((".csv", "provenance.json"))],
        policy=REPORT_POLICY,
    output:
        manifest=copies("results/manifest.csv"),
    log:
        "logs/manifest.log",
    localrule: True
    script:
        "../../scripts/steps/manifest.py"


rule report:
    """The answer, with its figures, tables, cautions and methods, on one page."""
    input:
        settings=settings("report", sections=PUBLISHED, labels=CONFIG["labels"]),
        manifest=copies("results/manifest.csv"),
        files=published_files(),
        policy=REPORT_POLICY,
    output:
        page=shown(copies("results/report.html")),
        workbook=shown(copies("results/tables.xlsx")),
        summary="work/summary.json",
    log:
        "logs/report.log",
    localrule: True
    script:
        "../../scripts/steps/report.py"
