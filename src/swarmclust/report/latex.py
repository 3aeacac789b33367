"""Any text as LaTeX that prints it, with no package, under pdfLaTeX, XeLaTeX and LuaLaTeX."""

import unicodedata

_GREEK = (
    "α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ι iota κ kappa "
    "λ lambda μ mu µ mu ν nu ξ xi π pi ρ rho σ sigma ς varsigma τ tau υ upsilon φ varphi ϕ phi "
    "χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi "
    "Ψ Psi Ω Omega"
)
_SIGNS = "≤ leq ≥ geq ≈ approx ≠ neq ∞ infty √ surd → rightarrow ✓ surd"
_WORDS = f"{_GREEK} {_SIGNS}".split()
_SPELLED = (
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}", "−": "$-$"}  # after \\, a bare [ or * would be its option
    | {sign: f"$\\{name}$" for sign, name in zip(_WORDS[::2], _WORDS[1::2], strict=True)}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # TeX prints these as Latin
)
_KNOWN = "ßæÆøØœŒłŁı†‡–—‘’“”…±×÷°¹²³½·§€£¿¡"  # pdfLaTeX reads them as they are
# The accents that every font encoding has, by their combining characters.
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307", "`'^~=u.", strict=True))
_ACCENTS |= dict(zip("\u0308\u030a\u030b\u030c\u0323\u0327", '"rHvdc', strict=True))


def as_latex(text: object) -> str:
    r"""Escape `text`. A character that pdfLaTeX lacks is left to the Unicode engines.

    >>> print(as_latex("β-Länge 5%"))
    $\beta$-L\"{a}nge 5\%
    """
    return "".join(map(_character, unicodedata.normalize("NFC", str(text))))


def _character(char: str) -> str:
    if char in _SPELLED:
        return _SPELLED[char]
    if not char.isprintable():
        return " "
    if char.isascii() or char in _KNOWN:
        return char
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    nearest = _character(letter) if marks else f"U+{ord(char):04X}"
    return rf"{{\ifdefined\Umathchar {char}\else{{}}{nearest}\fi}}"
