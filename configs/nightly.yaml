# This keeps a model of PubMed up to date with its daily update files. Run it with:
#   ldacluster rerun --config nightly.yaml
# Paths are relative to this file. docs/reruns.md describes what a rerun does.

# Later files revise and delete the documents of earlier ones, so the baseline comes first.
inputs: [baseline, updates]

split:
  min_df: 5

train:
  topics: 50
  # On a cluster, add one of these two groups. cron has no SSH agent, so name a key without a passphrase.
  # hosts: node[01-90]
  # ssh_key: ~/.ssh/id_ldacluster
  #
  # launcher: slurm
  # nodes: 90
  # slurm_options: --partition=short --time=60

rerun:
  out: home
  table: parquet  # home/current/documents.parquet
  report: true    # home/current/report.html
  keep: 7
