"""Tables on stdout, with tabs between the columns and no quoting."""

import re


def print_row(*cells: str) -> None:
    """A control character in a name would break the table or drive the terminal, so it is shown escaped."""
    print("\t".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], cell) for cell in cells))
