# The hierarchical Dirichlet process (HDP), with the settings of Terenin, Magnusson and Jonsson (2020).
# Copy this file beside your data as ldacluster.yaml, correct the inputs, and then run:
#   ldacluster split
#   ldacluster train

inputs: [documents.jsonl]
corpus: corpus

split:
  stem: none
  min_df: 10          # This limit on rare words counts documents, whereas the paper's counts tokens.

train:
  out: run
  method: hdp
  topics: 1           # All tokens start in one topic.
  max_topics: 1000
  alpha: 0.1          # This is the total over all topics, and it stays fixed.
  eta: 0.01           # The paper calls this β.
  gamma: 1
  warmup: 0           # Run only the published sampler, with no search for topics and no averaging.
  tolerance: 0        # Never stop early.
  iterations: 100000
