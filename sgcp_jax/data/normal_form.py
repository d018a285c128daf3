"""One spelling for a sentence, however it was typed or tokenised."""

import re
import unicodedata

from sgcp_jax.syntax.brackets import unescape

_SPLIT_OFF = re.compile(r" (?=(?:n't|'s|'m|'d|'re|'ve|'ll)\b)")
_TWO_WORDS = re.compile(r"\b(?:can not|gon na|wan na|got ta|gim me|lem me)\b")  # The Treebank splits these too.
_WORD = re.compile(r"\w+(?:'\w+)*|[^\w\s'\"`“”]")


def normal_form(sentence: str) -> str:
    """Returns the form that a classifier reads, so that a sentence's spelling says nothing of its label.

    >>> normal_form("Why can't I (ever) go?")
    "why can't i ( ever ) go ?"
    >>> normal_form("why ca n't i -lrb- ever -rrb- go ?")
    "why can't i ( ever ) go ?"
    """
    text = unicodedata.normalize("NFC", unescape(sentence)).lower()
    text = text.replace("’", "'").replace("‘", "'")
    text = _SPLIT_OFF.sub("", " ".join(text.split()))
    text = _TWO_WORDS.sub(lambda match: match[0].replace(" ", ""), text)
    return " ".join(_WORD.findall(text))
