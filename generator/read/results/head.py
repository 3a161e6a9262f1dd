"""A look at the start of a text file, which may be cut in the middle of a character."""


def ascii_of(head: bytes) -> str:
    """Only the ASCII, which is all that a format is known by, from UTF-8 and UTF-16 alike."""
    return head.replace(b"\0", b"").decode("ascii", "ignore")
