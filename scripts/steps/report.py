from netgain.pipeline.manifest import leftovers, provenance_records
from netgain.pipeline.step import Step
from netgain.report.page import build_sections, report_html, report_workbook

with Step(globals()) as step:
    sections = build_sections(step.settings["sections"])
    page = report_html(sections, provenance_records(step.input.files), leftovers(step.settings["sections"]))
    step.write_bytes(step.output.page, page.encode())
    step.write_bytes(step.output.workbook, report_workbook(sections))
