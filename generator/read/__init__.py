"""Stage 1: files become raw spans and results."""
