"""Stage 2: each vendor's attributes become one vocabulary."""
