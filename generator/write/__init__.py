"""Stage 7: files are staged, then swapped in."""
