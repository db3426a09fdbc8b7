# snakemake --profile profiles/slurm   (needs the extra `slurm`; see docs/clusters.md)
executor: slurm
jobs: 4
latency-wait: 30
default-resources:
  mem_mb: 1000
  runtime: 10
  # slurm_account: my_account
  # slurm_partition: my_partition
