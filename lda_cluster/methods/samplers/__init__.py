"""The samplers for LDA and the HDP, and the sweep that they share."""
