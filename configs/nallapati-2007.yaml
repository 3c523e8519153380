# The settings of Nallapati, Cohen and Lafferty (2007), "Parallelized Variational EM for Latent Dirichlet Allocation".
# Copy this file beside your data as ldacluster.yaml, correct the inputs, and then run:
#   ldacluster split
#   ldacluster train --nodes 90

inputs: [abstracts.jsonl.gz]
corpus: corpus

split:
  min_df: 1
  max_words: 100000

train:
  out: run
  method: vem
  topics: 50
  warmup: 0                       # Run the published algorithm from the first iteration.
  eta: 0                          # Do not smooth the topics.
  alpha_mode: symmetric
  tolerance: 0.001                # Stop when the corpus's likelihood bound changes by less than this share.
  inner_bound_tolerance: 0.000001 # Stop updating a document when its bound changes by less than this share.
  inner_iterations: 1000          # This limit is high, so that the tolerance above decides.
