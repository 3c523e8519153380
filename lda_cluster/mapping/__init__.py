"""The map: running one step over a corpus with the model fixed."""
