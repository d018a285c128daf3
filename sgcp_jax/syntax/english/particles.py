"""Tells a verb's particle, as in "turned off the light", from a preposition, as in "fell off the wall"."""

from collections.abc import Iterator, Sequence

from sgcp_jax.syntax.english.phrases import first_word, labels, last_words, leaf, text, word_set
from sgcp_jax.syntax.tree import Tree

# For each particle, the verbs after which it may stand on either side of the object.
_VERBS_BY_PARTICLE = {
    "up": """back blow bring build call cheer chop clean clear cut dig draw drink eat fill fix give hang heat hold lift
        lock look make mix open pack pick pull put round set shut sign speed split sum sweep take tear tidy tie top turn
        use wake warm wash wipe wrap write""",
    "down": """blow break bring burn chop close cool cut hand hold jot knock lay let mark narrow note pull put scale set
        shoot shut slow strike take tear tone track turn vote water write""",
    "off": """block blow break brush call close cordon cross cut drop fence finish hold kick knock lay pay peel pull put
        round seal sell send set show shut switch take tear tick trim turn wipe write""",
    "out": """blow bring carry check clean clear cross cut figure fill find give hand knock lay leave lend let lock pay
        pick point print pull put read rent rinse roll rule sell send set sort take test throw try turn wash wear wipe
        work write""",
    "on": "put switch try turn pass",
    "in": "bring fill hand let plug send take tuck turn",
    "away": "blow carry chase clear give lock pack put scare send sweep take throw tow turn wash wipe",
    "back": "bring buy call give hand hold pay push put roll send take win",
    "over": "hand knock take turn think run",
    "aside": "put set",
    "together": "put",
    "apart": "take pull tear",
}
SEPARABLE = frozenset((verb, particle) for particle, verbs in _VERBS_BY_PARTICLE.items() for verb in word_set(verbs))
# With these, the same word opens a prepositional phrase as often: "put on the shelf", "brought in a box".
_DOUBTFUL = ("on", "in", "over")


def with_particles_apart(verb: str, parts: Sequence[Tree]) -> Iterator[Tree]:
    """Yields the parts after a verb, with its particle as a part of its own under the label PRT."""
    for place, part in enumerate(parts):
        word = first_word(part)
        is_separable = (verb, word) in SEPARABLE and place <= 1
        is_phrase = part.label in ("PP", "ADVP") and len(part.children) == 2 and text(part.children[0]) == word
        particle = Tree("PRT", (leaf("RP", part.tokens()[0]),))
        if is_separable and text(part) == word:
            yield particle
        elif is_phrase and labels(part.children)[1] == "PP" and first_word(part.children[1]) == "by":
            yield from (particle, part.children[1])  # "Was looked after by".
        elif is_phrase and is_separable and place == 0 and (word not in _DOUBTFUL or verb in ("switch", "turn")):
            yield from (particle, part.children[1])
        elif part.label == "NP" and is_separable and place == 0 and word not in (*_DOUBTFUL, "back"):
            yield from (particle, last_words(part, len(part.tokens()) - 1))
        else:
            yield part
