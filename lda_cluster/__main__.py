from lda_cluster.cli import main

main()
