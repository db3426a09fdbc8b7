# Applies to every run and overrides --profile key by key, so it must not name cores, jobs or an executor.
rerun-incomplete: true
show-failed-logs: true
