"""Readers of eval results."""
