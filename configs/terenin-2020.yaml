# The HDP as Terenin, Magnusson and Jonsson (2020) ran it. Copy this beside your data as ldacluster.yaml.
inputs: [documents.jsonl]
corpus: corpus

split:
  stem: none
  min_df: 10          # the paper's rare-word limit counts tokens; this counts documents

train:
  out: run
  method: hdp
  topics: 1           # every token starts in one topic
  max_topics: 1000
  alpha: 0.1          # the total, and fixed
  eta: 0.01           # the paper's β
  gamma: 1
  warmup: 0           # the published chain: no search, no averaging
  tolerance: 0
  iterations: 100000
