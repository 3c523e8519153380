# Workers on SSH hosts. Copy it to ldacluster.yaml, in a folder that every host sees under the same path. Then:
#   ldacluster doctor
#   ldacluster split
#   ldacluster train

inputs: [abstracts.jsonl.gz]
corpus: corpus

train:
  out: run
  topics: 50
  hosts: "node[01-90]"   # a range needs quotes; a list, or the name of a file of hosts, also works
  # nodes: 180           # two workers on each host; by default a host has one, which uses all its cores
  # threads: 8           # leave cores to other users

  # The user, port and key come from ~/.ssh/config and the agent, unless they are given here.
  # ssh_port: 2222
  # ssh_key: ~/.ssh/id_cluster
  # known_hosts: ~/.ssh/known_hosts
  # ssh_client: system   # for jump hosts, Kerberos and certificates

  # remote_python: /shared/venv/bin/python   # if the hosts do not have this Python under the same path
