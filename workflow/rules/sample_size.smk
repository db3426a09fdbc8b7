# Needs: nothing but its assumptions. Makes: the number of patients that each planned study needs.

SAMPLE_SIZE_POLICY = policy("sample_size", exact=True)


rule sample_size_tables:
    """How many patients would it take to develop or to validate the model?"""
    input:
        settings=settings("sample_size", sample_size=CONFIG["sample_size"]),
        policy=SAMPLE_SIZE_POLICY,
    output:
        summary=copies("results/sample_size/summary.csv"),
        provenance=copies("results/sample_size/provenance.json"),
    log:
        "logs/sample_size_tables.log",
    localrule: True
    script:
        "../../scripts/steps/sample_size_tables.py"


rule sample_size:
    """The sample-size section."""
    input:
        publish(
            "sample_size", rules.sample_size_tables.output, settings={"plans": CONFIG["sample_size"]}, synthetic=False
        ),
