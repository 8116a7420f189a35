"""Commands and options for the user to paste, quoted for this system's shells."""

import re
import shlex
import sys

ON_WINDOWS = sys.platform == "win32"

# cmd and PowerShell both pass these on as they stand. PowerShell would split -a.b at the dot.
_BARE = re.compile(r"--?[\w-]+|[\w./\\][\w./\\:=+-]*")
_VARIABLE_IN_CMD = re.compile(r"%\w+%")
# Within double quotes, PowerShell still reads variables, escapes and typographic quotes.
_SPECIAL_IN_POWERSHELL = re.compile(r'\$[\w{(?^$:]|[`"“”„]|\\$')


def quoted(*words: object) -> str:
    """The words of a command, or of a part of one, as they must be typed.

    On Windows one spelling serves cmd and PowerShell. In the rare case that none does, both are
    given.
    """
    texts = [str(word) for word in words]
    if not ON_WINDOWS:
        return shlex.join(texts)
    in_cmd = " ".join(map(_for_cmd, texts))
    for text in texts:
        if _BARE.fullmatch(text):
            continue
        if _VARIABLE_IN_CMD.search(text) or _SPECIAL_IN_POWERSHELL.search(text):
            in_powershell = " ".join(map(_for_powershell, texts))
            return f"{in_cmd} (in PowerShell: {in_powershell})"
    return in_cmd


def _for_cmd(text: str) -> str:
    """One word as cmd needs it: in double quotes, unless it is plain."""
    if _BARE.fullmatch(text):
        return text
    text = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text)  # a lone backslash would escape the quote
    text = text.replace('"', '""')
    text = re.sub(r"%(\w+)%", r'%\1"%"', text)  # with a quote in it, it names no variable
    return f'"{text}"'


def _for_powershell(text: str) -> str:
    """One word as PowerShell needs it: in single quotes, unless it is plain."""
    if _BARE.fullmatch(text):
        return text
    doubled = re.sub("['‘’‚‛]", r"\g<0>\g<0>", text)  # each of these would end the quotation
    return f"'{doubled}'"
