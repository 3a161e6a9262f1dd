"""Runs the stages in order, on all cores."""
