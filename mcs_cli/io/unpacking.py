"""The content of a gzip file, and the table in a zip archive. Neither may grow past a limit."""

import gzip
import io
import re
import zipfile
from pathlib import Path, PurePosixPath

from mcs_cli.core import limits
from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.errors import InputError, describe_error

MOST_MEMBERS = 6  # that a message offers
PIECE_BYTES = 2**24

# What comes with a table and is none: hidden files, descriptions and pictures.
_NO_TABLE = re.compile(
    r"(?i)(.*/)?(\.|__MACOSX/|read_?me|licen[cs]e|index$|.*metadata\.json$|datapackage\.json$).*"
    r"|.*[.-](names|info|md|pdf|docx?|rtf|html?|png|jpe?g|py|r|ipynb)"
)


def gunzip(content: bytes, path: Path) -> bytes:
    """Unpack a gzip file piece by piece, as only that shows its true size."""
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(content)) as stream:
        while unpacked.write(stream.read(PIECE_BYTES)):
            require_unpackable(unpacked.tell(), path)
    return unpacked.getvalue()


def unzip_table(content: bytes, path: Path, requested: str | None) -> tuple[str, bytes]:
    """The name and the content of an archive's only table, or of the requested one of several."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            member = _choose_member(archive, path, requested)
            require_unpackable(member.file_size, path)
            return PurePosixPath(member.filename).name, archive.read(member)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # damage, a password or a rare method: each has its own error
        raise InputError(
            f"{path} is not a readable zip archive ({describe_error(error)}); unpack it yourself"
        ) from None


def require_unpackable(size: int, path: Path, remedy: str = "unpack it yourself") -> None:
    """Refuse a file that unpacks to more bytes than the limit."""
    if size > limits.UNPACKED_BYTES:
        gigabytes = limits.UNPACKED_BYTES / 1e9
        raise InputError(f"{path} unpacks to over the limit of {gigabytes:g} GB; {remedy}")


def _choose_member(archive: zipfile.ZipFile, path: Path, requested: str | None) -> zipfile.ZipInfo:
    """The requested member, or else the only one that may be a table."""
    files = [member for member in archive.infolist() if not member.is_dir()]
    for member in files:
        if member.filename == requested:
            return member
    tables = [member for member in files if not _NO_TABLE.fullmatch(member.filename)]
    if not tables:
        raise InputError(f"{path} holds no table; check the file")
    if len(tables) > 1:
        choices = [Choice("sheet", member.filename) for member in tables[:MOST_MEMBERS]]
        remedy = advise(*choices, otherwise="unpack the one that you need")
        raise InputError(f"{path} holds {len(tables):,} tables; {remedy}")
    return tables[0]
