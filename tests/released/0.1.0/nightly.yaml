inputs: [input]
train: {topics: 3, iterations: 12}
rerun: {out: home}
