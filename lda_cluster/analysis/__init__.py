"""Putting a trained model to work: reading, scoring, applying and exporting it."""
