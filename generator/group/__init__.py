"""Stage 3: spans are gathered by trace, and results are joined to them."""
