"""Stage 6: views become files' bytes."""
