"""Variational EM: the batch algorithm, its E-step, and the warm-up that every method starts with."""
