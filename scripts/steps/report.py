from netgain.pipeline.manifest import provenance_records
from netgain.pipeline.step import Step
from netgain.pipeline.summary import summarise
from netgain.release.folders import in_folder, which_copy
from netgain.release.stale import foreign_files
from netgain.report.page import build_sections, report_html, report_workbook

with Step(globals()) as step:
    published = step.settings["sections"]
    files = [path for section in published for path in section["files"]]
    min_cell = max(section["min_cell"] for section in published)
    for copy in step.copies_to_draw():
        folder = copy.folders[0]
        sections = build_sections(published, folder, step.settings["labels"])
        provenance = provenance_records(in_folder(path, folder) for path in files)
        banner = which_copy(folder, min_cell)
        copy.write_bytes("page", report_html(sections, provenance, foreign_files(files), banner).encode())
        copy.write_bytes("workbook", report_workbook(sections, banner))
        if copy.exact:
            step.write_bytes(step.output.summary, summarise(sections).to_bytes())
