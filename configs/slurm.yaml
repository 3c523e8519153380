# Workers on Slurm nodes. Copy it to ldacluster.yaml, in a folder on the shared disk. Then, on a login node:
#   ldacluster split
#   ldacluster train            # submits the job and waits; with --detach, returns at once
#   ldacluster status run

inputs: [abstracts.jsonl.gz]
corpus: corpus

train:
  out: run
  topics: 50
  launcher: slurm
  nodes: 90
  threads: 16            # the cores to ask for on each node
  slurm_options:         # passed to sbatch
    - --partition=batch
    - --time=30
    - --mem=4G
