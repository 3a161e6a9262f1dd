"""CSS and browser JavaScript."""
