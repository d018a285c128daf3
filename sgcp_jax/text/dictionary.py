"""Tells the words of the English dictionary from other words, and from names where a capital cannot."""

# Words of the dictionary that, with no article before them, are more often a person, a place, a group or a product.
_USUAL_NAMES = frozenset(
    """amber baker basil bill billy bishop bob bobby brook bush carol chase chuck cliff crystal curt daisy dale dawn
    dean dolly don drew duke faith fanny fern flora ford fox frank gene glen grace grant guy harry hazel heath heather
    holly homer hope hunter iris ivy jack jade jasmine jasper jay jimmy joy ken kit kitty lance laurel lee lily mark
    martin mason matt melody mike miles morgan myrtle newton nick olive pat patty pearl penny peter poppy porter randy
    ray reed rick rob robin rod rose rosemary ruby sally sandy sherry smith sue tanner terry tom trump victor violet
    wade ward warren will willow
    aunt dad daddy father god grandma grandpa granny king lady lord mama miss mom mommy mother mum mummy papa sir uncle
    arctic august bath buffalo chile china cologne congress earth guinea jersey march mars mercury oxford pacific
    arsenal parliament turkey wales athenian catholic democrats labour polish republicans roman victorian viking welsh
    adobe android apple chrome dell delta discord excel google java oracle outlook python safari shell slack subway
    target tesla twitter visa windows word zoom""".split()  # noqa: SIM905
)
# The dictionary has only words that inflect.
_FUNCTION_WORDS = frozenset(
    """a about after against although among an and another any as at because before between both but by during each
    either every for from how i if in into it its my no nor not of on onto or our per please since some than that the
    their these this those though through to under unless until upon what when where whether which while who whom whose
    why with within without you your bye hello hey hi oh ok yes""".split()  # noqa: SIM905
)


def is_english_word(word: str) -> bool:
    """Returns whether a word is in the dictionary, in any case.

    >>> [is_english_word(word) for word in ("With", "cards", "tarjeta")]
    [True, True, False]
    """
    from lemminflect import getAllLemmas  # Its imports are slow.

    return word.lower() in _FUNCTION_WORDS or bool(getAllLemmas(word.lower()))


def is_ordinary_word(word: str) -> bool:
    """Returns whether a word is in the dictionary, and is no usual name as well.

    >>> [is_ordinary_word(word) for word in ("Inflation", "Nurses", "Tom", "Priya")]
    [True, True, False, False]
    """
    from lemminflect import getAllLemmas  # Its imports are slow.

    return word.lower() not in _USUAL_NAMES and bool(getAllLemmas(word.lower()))
