"""Find secrets and personal data in text, however it is spelled, and take them out."""

from .scrubber import Scrubber

__all__ = ["Scrubber"]
