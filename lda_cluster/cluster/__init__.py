"""Training steps on many machines: a master, its workers, and the launchers that start them."""
