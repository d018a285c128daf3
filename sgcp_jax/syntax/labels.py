"""The Penn Treebank's labels, with those that its revised editions and common parsers add."""

ROOT = "ROOT"

PHRASES = tuple(
    """S SBAR SBARQ SINV SQ ADJP ADVP CONJP FRAG INTJ LST NAC NML NP NX PP PRN PRT QP RRC UCP VP
    WHADJP WHADVP WHNP WHPP X""".split()  # noqa: SIM905
)

CLAUSE_PARTS = frozenset(["S", "SBAR", "SBARQ", "SINV", "SQ", "VP"])

TAGS = tuple(
    """CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH
    VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB # $ . , : `` '' -LRB- -RRB-
    ADD AFX AUX AUXG GW HYPH NFP XX""".split()  # noqa: SIM905
)

# A label's position is its row in a model's embedding table: append, never reorder.
LABELS = (ROOT, *PHRASES, *TAGS)
