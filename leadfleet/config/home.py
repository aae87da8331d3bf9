"""Creates the data folder, and the token in it that signs a user in to the page and Flower."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from leadfleet.errors import BadInput

_DEMO_MARK = "holds-demo-data"


@contextmanager
def writing_in(home: Path) -> Iterator[None]:
    """Create the data folder, and turn any OSError in the block into advice for the user."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise BadInput(
            f"Cannot keep data in {home}: {error.strerror}. Set LEADFLEET_HOME to a folder that "
            "you can write."
        ) from None


def mark_as_demo(home: Path) -> None:
    """Record that a data folder holds made-up runs, so that no real secret is saved in it."""
    with writing_in(home):
        (home / _DEMO_MARK).touch()


def holds_demo_data(home: Path) -> bool:
    return (home / _DEMO_MARK).exists()


def access_token(home: Path) -> str:
    """Return the folder's token. It is made once and kept, so that bookmarks go on working."""
    path = home / "access-token"
    with writing_in(home):
        if not path.exists():
            # Only its owner can read it, and of two commands that start together, one wins.
            with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
                print(secrets.token_hex(24), file=draft, flush=True)
                path.hardlink_to(draft.name)
        token = path.read_text(encoding="ascii", errors="replace").strip()
    if not (token.isalnum() and len(token) >= 16):
        raise BadInput(f"{path} holds no token. Delete it, and leadfleet makes a new one.")
    return token
