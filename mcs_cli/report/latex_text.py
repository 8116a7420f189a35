"""Any text as LaTeX that pdflatex compiles with no package."""

import itertools
import re
import unicodedata
from typing import NamedTuple

from mcs_cli.core.words import printable

# pdflatex has no font for Chinese, Cyrillic or emoji, and prints the second argument: their code
# points. XeLaTeX and LuaLaTeX, which define \Uchar, print the characters themselves.
FALLBACK = r"\mcsunicode"
FALLBACK_DEFINITION = rf"\providecommand{{{FALLBACK}}}[2]{{\ifdefined\Uchar#1\else#2\fi}}"


def _commands(pairs: str) -> dict[str, str]:
    """LaTeX commands by character, from words such as "αalpha": a character, then its command."""
    commands = {}
    for word in pairs.split():
        character = word[0]
        commands[character] = "\\" + word[1:]
    return commands


_RESERVED = str.maketrans(
    {
        "&": r"\&",
        "%": r"\%",
        "$": r"\$",
        "#": r"\#",
        "_": r"\_",
        "{": r"\{",
        "}": r"\}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # at the start of a row, these two would belong to the line break before it
        "*": "{*}",
    }
)
# These are set in maths mode.
_MATHS = _commands(
    """
    αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa
    λlambda μmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi
    ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega
    ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∗ast ⋆star ∘circ ∙bullet ⊕oplus ⊖ominus ⊗otimes ⊙odot
    ≤leq ⩽leq ≥geq ⩾geq ≪ll ≫gg ≺prec ≻succ ≈approx ∼sim ≃simeq ≅cong ≡equiv ∝propto ⊥perp
    ∥parallel ‖| ∣mid ∈in ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∪cup ∩cap ∖setminus ∅emptyset
    ∧wedge ∨vee ¬neg ∀forall ∃exists ⊤top ⊢vdash ∑sum ∏prod ∫int √surd ∞infty ∂partial ∇nabla
    ℓell ℏhbar ℵaleph ∠angle ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ⋯cdots △triangle
    →rightarrow ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow ↗nearrow ↘searrow ↦mapsto
    ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow
    """
)
_MATHS |= {"−": "-", "∕": "/", "⁄": "/", "ο": "o", "′": "{}'", "°": r"{}^\circ"}
# These Greek capitals look like Latin ones, and have no command.
_LOOKALIKES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True))
_SYMBOLS = _commands(
    """
    ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi ¡textexclamdown ¿textquestiondown §S ¶P †dag ‡ddag £pounds
    €texteuro ¥textyen ¢textcent ©textcopyright ®textregistered ™texttrademark ‰textperthousand
    •textbullet –textendash —textemdash ‘textquoteleft ’textquoteright “textquotedblleft
    ”textquotedblright
    """
)
# LaTeX's default encoding lacks these, so they are borrowed from T1.
_T1_SYMBOLS = _commands(
    "ðdh ÐDH þth ÞTH đdj ĐDJ ŋng ŊNG «guillemotleft »guillemotright „quotedblbase"
)
_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": r"\`",
    "\N{COMBINING ACUTE ACCENT}": r"\'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": r"\^",
    "\N{COMBINING TILDE}": r"\~",
    "\N{COMBINING MACRON}": r"\=",
    "\N{COMBINING BREVE}": r"\u",
    "\N{COMBINING DOT ABOVE}": r"\.",
    "\N{COMBINING DIAERESIS}": r"\"",
    "\N{COMBINING RING ABOVE}": r"\r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": r"\H",
    "\N{COMBINING CARON}": r"\v",
    "\N{COMBINING DOT BELOW}": r"\d",
    "\N{COMBINING COMMA BELOW}": r"\textcommabelow",
    "\N{COMBINING CEDILLA}": r"\c",
    "\N{COMBINING OGONEK}": r"\UseTextAccent{T1}{\k}",
}
_MATHS_ACCENTS = {
    "\N{COMBINING ACUTE ACCENT}": r"\acute",
    "\N{COMBINING CIRCUMFLEX ACCENT}": r"\hat",
    "\N{COMBINING TILDE}": r"\tilde",
    "\N{COMBINING MACRON}": r"\bar",
    "\N{COMBINING DOT ABOVE}": r"\dot",
    "\N{COMBINING DIAERESIS}": r"\ddot",
    "\N{COMBINING LONG SOLIDUS OVERLAY}": r"\not",
}
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}


class _Stretch(NamedTuple):
    """Consecutive characters, of which pdflatex can print all or none."""

    is_printable: bool
    characters: list[str]


def latex_text(text: str) -> str:
    r"""Text as LaTeX: what LaTeX reserves is escaped, and other signs become commands.

    >>> print(latex_text("λ ≤ 5% in Besançon"))
    $\lambda$ $\leq$ 5\% in Besan\c{c}on
    """
    source = ""
    for stretch in _stretches(text):
        if stretch.is_printable:
            for character in stretch.characters:
                source += str(_typeset(character))
        else:
            original = "".join(stretch.characters)
            escaped = original.translate(_RESERVED)
            source += FALLBACK + "{" + escaped + "}{{" + _code_points(original) + "}}"
    return re.sub("-(?=-)", "-{}", source)  # or TeX would join two hyphens into a dash


def as_printed(text: str) -> str:
    """Text with code points wherever pdflatex prints those, for measuring its width."""
    printed = ""
    for stretch in _stretches(text):
        original = "".join(stretch.characters)
        if stretch.is_printable:
            printed += original
        else:
            printed += _code_points(original)
    return printed


def _code_points(text: str) -> str:
    code_points = [f"U+{ord(sign):04X}" for sign in text]
    return "[" + " ".join(code_points) + "]"


def _stretches(text: str) -> list[_Stretch]:
    """Text cut where pdflatex starts or stops being able to print it.

    A character here is a sign together with its combining accents.
    """
    characters: list[str] = []
    for sign in printable(text):
        if characters and unicodedata.combining(sign):
            characters[-1] += sign
        else:
            characters.append(sign)
    groups = itertools.groupby(characters, key=lambda character: _typeset(character) is not None)
    stretches = []
    for is_printable, group in groups:
        stretches.append(_Stretch(is_printable, list(group)))
    return stretches


def _typeset(character: str) -> str | None:
    """One character as LaTeX, or None if LaTeX's own fonts lack it."""
    if character.isascii():
        return character.translate(_RESERVED)
    if character == "≠":  # Unicode takes it for an = with an accent
        return r"$\neq$"
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base in _MATHS:
        formula = _accented(_MATHS[base], accents, _MATHS_ACCENTS)
        return None if formula is None else f"${formula}$"
    if accents:
        letter = _typeset(base)
        if letter is None or not base.isalpha():
            return None
        return _accented(letter, accents, _ACCENTS)
    if base in _LOOKALIKES:
        return _LOOKALIKES[base]
    if base in _SYMBOLS:
        return f"{{{_SYMBOLS[base]}}}"
    if base in _T1_SYMBOLS:
        return rf"\UseTextSymbol{{T1}}{{{_T1_SYMBOLS[base]}}}"
    return _typeset_variant(base)


def _accented(base: str, accents: list[str], commands: dict[str, str]) -> str | None:
    """LaTeX source wrapped in each accent's command, or None if an accent has no command."""
    # Unicode lists a mark below before one above, but TeX must place the one above first.
    for accent in sorted(accents, key=unicodedata.combining, reverse=True):
        if accent not in commands:
            return None
        base = f"{commands[accent]}{{{base}}}"
    return base


def _typeset_variant(sign: str) -> str | None:
    """A variant, such as ², ½, µ or a ligature, set as the plain signs that it stands for."""
    plain_signs = unicodedata.normalize("NFKC", sign)
    if plain_signs == sign:
        return None
    source = ""
    for plain_sign in plain_signs:
        part = _typeset(plain_sign)
        if part is None:
            return None
        source += part
    kind = unicodedata.decomposition(sign).partition(" ")[0]
    if kind in _SCRIPTS:
        return f"{_SCRIPTS[kind]}{{{source}}}"
    if kind == "<fraction>":
        return rf"\,{source}"  # or 1½ would read as 11/2
    return source
