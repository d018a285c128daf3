"""Finds quantities with their units, and numbered references such as "no. 42"."""

import re
from collections.abc import Iterator

_NUMBER = r"(?<![\w.,])\d[\d.,/]{0,20}"
_SYMBOLS = (
    r"[kmµ]?g|mcg|[kcmn]?m[²³23]?|[mcd]?l|lbs?|(?:fl )?oz|mi|ft|yds?|sq (?:ft|m)|tb?sp|mph|kph|km/h|m/s|rpm|bpm|psi"
    r"|kcal|[kmgt]b(?:ps)?|[kmg]?hz|kwh?|mah|ms|secs?|mins?|hrs?|h|px|° ?[cf]?|%"
)
_MEASURE = re.compile(
    rf"""
      (?P<quantity>{_NUMBER}[ \N{{NO-BREAK SPACE}}](?i:{_SYMBOLS.replace(" ", "[ ]")})(?![\w/]))
    | (?P<length>{_NUMBER}(?:['’′][ ]?\d+)?(?:["”″]|''))
    | (?P<reference>\b(?i:nos?|nr|figs?|pp?|vol|ch|sec|art|eq|ext)\.[ ]?(?P<number>\d+))
    """,
    re.VERBOSE,
)
_NAMES = (
    r"(?:kilo|centi|milli|micro)?(?:gram|met(?:er|re)|lit(?:er|re))|kilo|ounce|pound|ton(?:ne)?|inch(?:es)?|f(?:oo|ee)t"
    r"|yard|mile|acre|gallon|pint|quart|(?:tea|table)spoon|degree|celsius|fahrenheit|calorie|watt|volt"
    r"|(?:kilo|mega|giga|tera)byte|dollar|euro|cent|yen|rupee|peso|kg|km|cm|mm|ml|lb|oz|mph"
)
_PERIODS = r"second|minute|hour|day|week|month|year"
_SPELT_UNIT = re.compile(
    rf"(?<!for )\b(?:an?|\w+(?= \w+s )) (?:{_PERIODS})s? (?:after|before)\b"  # It measures the word that follows.
    rf"|{_NUMBER} (?:{_NAMES}|{_PERIODS}|cup|stone)s?\b"
    rf"|\b(?:{_NAMES})s?\b"
)


def measures(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yields each number that is written with a symbol or an abbreviation, and how a model is to read the two.

    >>> [words for _, words in measures('Invoice no. 42 has a 27" screen of 5 kg.')]
    ['#42', '27-inch', '5 kg']
    """
    for match in _MEASURE.finditer(text):
        if match["quantity"]:
            yield match, " ".join(match.group().split())
        elif match["length"]:
            feet_and_inches = re.findall(r"\d[\d.,/]*", match.group())
            yield match, "-foot-".join(feet_and_inches) + "-inch"
        else:
            yield match, f"#{match['number']}"


def spelt_units(text: str) -> Iterator[re.Match[str]]:
    """Yields each unit that is an ordinary word, with any number before it.

    >>> [match.group() for match in spelt_units("How many miles can I walk in 2 hours?")]
    ['miles', '2 hours']
    """
    return _SPELT_UNIT.finditer(text)
