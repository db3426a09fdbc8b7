# Applies to every run and overrides --profile key by key, so it must not name cores, jobs or an executor.
rerun-incomplete: true
show-failed-logs: true
# The progress bar and the ending, in place of Snakemake's lists of files.
logger: [netgain]
# The default starts a solver to choose each job.
scheduler: greedy
# Not `code`, which goes by a script's time stamp: the settings files hold a fingerprint of its content.
rerun-triggers: [mtime, input, params, software-env]
