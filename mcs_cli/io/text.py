"""A file's bytes, and bytes as text."""

import errno
import zlib
from dataclasses import dataclass
from pathlib import Path

from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.errors import InputError
from mcs_cli.core.files import unreadable
from mcs_cli.core.spared_inputs import STDIN, note_input, read_stdin
from mcs_cli.io.unpacking import gunzip

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# No text holds a zero byte. UTF-16 shows one at once, and a binary file soon enough.
UTF16_SAMPLE_BYTES = 100
BINARY_SAMPLE_BYTES = 1_000_000


@dataclass(frozen=True)
class Decoded:
    """A file's text, in the one form that the readers take."""

    utf8: bytes  # with \n for every line break
    guessed: str | None = None  # the code page, if the bytes did not prove their encoding


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if its name ends in .gz."""
    if path == STDIN:
        return read_stdin()
    try:
        content = note_input(path).read_bytes()
        if path.suffix.lower() == ".gz":
            return gunzip(content, path)
        return content
    except InputError:
        raise
    except (FileNotFoundError, ValueError):
        raise _no_such_file(path) from None
    except PermissionError as error:
        raise unreadable(path, error) from None
    except (OSError, EOFError, zlib.error) as error:
        if getattr(error, "errno", None) == errno.EINVAL:  # on Windows, a name with * or ?
            raise _no_such_file(path) from None
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}; check the file") from None


def _no_such_file(path: Path) -> InputError:
    """The error for a path that names no file."""
    return InputError(f"there is no file {path}; check the path")


def decode(
    content: bytes, path: Path, encoding: str | None = None, training_encoding: str | None = None
) -> Decoded:
    """Turn a file's bytes into UTF-8, from `encoding` or else from one that is detected.

    With a `training_encoding`, no other code page than that one is considered.
    """
    guessed = None
    is_ascii = content.isascii() and b"\0" not in content[:UTF16_SAMPLE_BYTES]
    if not is_ascii:
        if encoding is None:
            encoding = _detect_encoding(content, training_encoding)
            if encoding and not encoding.startswith("utf"):
                guessed = encoding
        try:
            content = content.decode(encoding or "ascii").removeprefix("\ufeff").encode()
        except UnicodeError:
            raise _not_text(path, encoding or training_encoding) from None
    if b"\0" in content[:BINARY_SAMPLE_BYTES]:
        raise _not_text(path, encoding or training_encoding, ", as it holds a zero byte")

    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return Decoded(content, guessed)


def _detect_encoding(content: bytes, training_encoding: str | None) -> str | None:
    """The likeliest encoding of the bytes, or None if they are text in none."""
    import chardet

    candidates = [*UNICODE, training_encoding] if training_encoding else None
    detection = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(content),
        compat_names=False,
        include_encodings=candidates,
        no_match_encoding=None,
    )
    return detection["encoding"]


def _not_text(path: Path, encoding: str | None, sign: str = "") -> InputError:
    remedy = advise(Choice("encoding"), otherwise="save it in UTF-8 or as .xlsx")
    return InputError(f"{path} is not text in {encoding or 'a known encoding'}{sign}; {remedy}")
