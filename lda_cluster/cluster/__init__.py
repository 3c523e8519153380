"""The map over files: a master, its workers, and the launchers that start them."""
