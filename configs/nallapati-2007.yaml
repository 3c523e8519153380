# The settings of Nallapati, Cohen and Lafferty (2007), "Parallelized Variational EM for Latent Dirichlet Allocation".
# Copy it beside your data, then:  ldacluster split --config FILE  and  ldacluster train --config FILE --nodes 90

inputs: [abstracts.jsonl.gz]
corpus: corpus

split:
  min_df: 1
  max_words: 100000

train:
  out: run
  method: vem
  topics: 50
  warmup: 0                       # the textbook algorithm from the first iteration
  eta: 0                          # no smoothing in the M-step
  alpha_mode: symmetric
  tolerance: 0.001                # on the relative change in the corpus's bound
  inner_bound_tolerance: 0.000001 # on the relative change in a document's bound, not on its γ
  inner_iterations: 1000          # high, so that the tolerance decides
