"""Units as instruments and people write them."""

import re

_PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "m": 1e-3, "": 1.0}
_PREFIXES |= {"k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}
_SPELLINGS = {
    "s": ["s", "sec"],
    "V": ["V", "v"],
    "Hz": ["Hz", "hz", "S/s", "Sa/s", "SPS", "sps"],
    "m/s²": ["m/s²", "m/s^2", "m/s2", "m/s/s", "m/s**2"],
    **{unit: [unit] for unit in ["A", "W", "N", "Pa", "g", "m", "m/s"]},
}
_SYMBOLS = {
    prefix + spelling: (unit, factor)
    for unit, spellings in _SPELLINGS.items()
    for spelling in spellings
    for prefix, factor in _PREFIXES.items()
    # Not kg, and not a capitalised "Ms" or "MV" read as a million.
    if factor <= 1 or unit in ("Hz", "Pa", "N", "W") or prefix + unit == "kV"
}
_WORDS = {
    prefix + word + plural: (unit, factor)
    for word, unit in {"second": "s", "volt": "V", "ampere": "A", "amp": "A", "newton": "N"}.items()
    for prefix, factor in {"": 1.0, "milli": 1e-3, "micro": 1e-6, "nano": 1e-9}.items()
    for plural in ("", "s")
}
_WORDS |= {symbol: _SYMBOLS[symbol] for symbol in ["s", "sec", "ms", "us", "ns", "mv", "hz", "khz"]}
_WORDS |= {"min": ("s", 60.0), "h": ("s", 3600.0)}
_BRACKETED = re.compile(r"(.*?)\s*[(\[]\s*([^()\[\]]*?)\s*[)\]]")
_SUFFIXED = re.compile(r"(.+?)(?:\s+in\s+|\s*/\s*|[\s_,]+|(?<=\d)(?=m?V$))([^\s_/]+)")
_LONGEST_LABEL = 200


def known_unit(text: str) -> tuple[str, float] | None:
    return _SYMBOLS.get(text) or _WORDS.get(text.lower())


def is_unit(text: str) -> bool:
    return text.startswith(("(", "[")) or known_unit(text) is not None


def resolve(text: str) -> tuple[str, float]:
    """The unit without its prefix, and the factor to it. An unknown unit is kept as written."""
    text = text.strip().strip("()[]")
    return known_unit(text) or (text, 1.0)


def split_label(label: str) -> tuple[str, str]:
    """The name and unit in a heading such as "Time (ms)", "t/us", "ch1_mV" or "CH1V"."""
    label = label[:_LONGEST_LABEL].replace("（", "(").replace("）", ")")
    if match := _BRACKETED.fullmatch(label):
        return match[1], match[2]
    # Without brackets only these count, since the last letter of "Channel A" is no ampere.
    match = _SUFFIXED.fullmatch(label)
    if match and match[2] not in ("h", "H", "S") and resolve(match[2])[0] in ("s", "V", "g"):
        return match[1], match[2]
    return label, ""
