"""Stage 5, the privacy boundary: the model becomes views that hold only what may be shown."""
