"""Licences, by what people call them."""

import re

_NAMES = ["MIT", "Apache", "BSD", "ISC", "MPL", "EPL", "GPL", "AGPL", "LGPL", "CC0", "Unlicense", "Zlib"]
FAMILIES = {name.lower(): name for name in _NAMES}
KINDS = {"permissive": ["MIT", "Apache", "BSD", "ISC", "0BSD", "Unlicense", "Zlib"], "copyleft": ["GPL", "MPL", "EPL"]}
LICENSE = rf"(?:(?:{'|'.join(FAMILIES)})(?:[ -]?v?\d(?:\.\d|[ -]clause)?)?|permissive(?:ly)?|copyleft)"


def spdx(name: str) -> str:
    """A family, or one of its SPDX ids: "GPLv3" is GPL-3.0. Any other name stays as it is."""
    found = re.fullmatch(rf"({'|'.join(FAMILIES)})(?:[ -]?v?([1-9])(\.\d|[ -]clause)?)?", name.lower())
    if not found:
        return name
    family, version, rest = FAMILIES[found[1]], found[2], found[3] or ""
    if not version:
        return family
    return f"{family}-{version}-Clause" if family == "BSD" else f"{family}-{version}{rest if '.' in rest else '.0'}"


def named_in(text: str) -> list[str]:
    names = re.findall(LICENSE, text.lower())
    return [each for name in names for each in KINDS.get(name.removesuffix("ly"), [spdx(name)])]
