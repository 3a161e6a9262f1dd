"""What a host is told: the content security policy, and what may be cached."""

import base64
import hashlib


def hash_source(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def policy(scripts: str = "'self'", styles: str = "'self'") -> str:
    return (
        f"default-src 'none'; script-src {scripts}; style-src {styles}; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'"
    )


def headers(not_found_style: str) -> bytes:
    """Cloudflare Pages' `_headers`. The 404 page is served at any depth, so its style is inline."""
    styles = f"'self' {hash_source(not_found_style)}"
    forever = "max-age=31536000, immutable"
    rules = {
        "/*": [
            f"Content-Security-Policy: {policy(styles=styles)}; frame-ancestors 'none'",
            "Referrer-Policy: no-referrer",
            "X-Content-Type-Options: nosniff",
            "! Access-Control-Allow-Origin",
        ],
        "/assets/*": [f"Cache-Control: public, {forever}"],
        # A shared cache would keep a trace's content for a year after it was withdrawn.
        "/data/*": [f"Cache-Control: private, {forever}"],
    }
    return "".join("\n  ".join((path, *lines)) + "\n" for path, lines in rules.items()).encode()
