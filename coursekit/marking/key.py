"""The instructor's private key: the secret behind the numbers, and all that was handed out."""

import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from coursekit.marking.protocol import VERSION
from coursekit.marking.sheet import Sheet, Unusable, load

PRIVATE = Path("private")
KEY = PRIVATE / "key.json"


@dataclass
class Key:
    """`source` is the sheet as last seen at `path`. `editions` holds each handout, packed."""

    path: str = ""
    title: str = ""
    source: str = ""
    secret: str = field(default_factory=lambda: secrets.token_hex(16))
    editions: dict[str, str] = field(default_factory=dict)
    version: int = VERSION

    def sheet(self) -> Sheet:
        """Return the sheet with any corrections, or as last seen if its file is not there."""
        return load(Path(self.path), None if Path(self.path).is_file() else self.source)

    def remembering(self, sheet: Sheet) -> bytes:
        """Note the sheet, and return the contents of the key's file."""
        self.path, self.title, self.source = str(sheet.path), sheet.title, sheet.source
        return json.dumps(asdict(self), indent=1).encode()


def read_key(folder: Path) -> Key:
    """Return the key in a homework's folder."""
    if not (folder / KEY).is_file():
        raise Unusable(f"{folder} has no {KEY}. Name the folder that `coursekit homework` wrote.")
    try:
        fields = json.loads((folder / KEY).read_bytes())
        if fields["version"] == VERSION and fields["secret"]:
            return Key(**fields)
    except (ValueError, TypeError, KeyError):
        pass
    raise Unusable(f"{folder / KEY} is damaged, or from a later coursekit. Restore it, or update.")
