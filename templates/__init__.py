"""Jinja2 pages and partials."""
