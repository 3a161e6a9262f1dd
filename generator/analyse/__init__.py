"""Stage 4: pure functions over unredacted traces and results."""
