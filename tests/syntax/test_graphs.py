import penman
import pytest

from sgcp_jax import InputError
from sgcp_jax.syntax.amr import aligned, linearised, read_graph, write_graph

WANT = "(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b))"


@pytest.mark.parametrize(
    ("graph", "text"),
    [
        (WANT, "( want :ARG0 ( boy ) :ARG1 ( go :ARG0 boy ) )"),
        (
            "(g / go-02 :ARG0 b :ARG1-of (w / want-01 :ARG0 (b / boy)))",
            "( go :ARG0 boy :ARG1-of ( want :ARG0 ( boy ) ) )",
        ),
        (
            '# ::snt (x\n(c / city~e.2 :wiki "Q1"\n :name (n / name :op1 "F-16(") :polarity - :quant 12-345)',
            "( city :name ( name :op1 F-16( ) :polarity - :quant 12-345 )",
        ),
    ],
)
def test_linearising_drops_variables_and_senses(graph, text):
    nodes = read_graph(graph)
    tokens, places = linearised(nodes)
    assert " ".join(tokens) == text and [tokens[place] for place in places] == [node.word for node in nodes]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WANT[:-1], r"3 '\(' and 2"),
        (WANT + WANT, "not one graph"),
        ("", "not one graph"),
        ("(w :ARG0 (b / boy))", "no concept"),
        ("(w / want :ARG0)", "leads to nothing"),
        ("(a / b :c " * 3000 + "d" + ")" * 3000, "too deeply"),
        ("(a / b)" + " " * 100_000, "100,000"),
    ],
    ids=range(7),
)
def test_a_broken_graph_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_graph(text)


def test_a_written_graph_keeps_its_re_entrancy():
    written = write_graph(read_graph(WANT))
    assert len(penman.decode(written).reentrancies()) == 1 and read_graph(written) == read_graph(WANT)


def test_a_constant_keeps_its_letters():
    graph = read_graph('(n / name :op1 "Jos\\u00e9" :op2 "北京")')
    assert write_graph(graph) == '(v0 / name :op1 "José" :op2 "北京")'
    assert linearised(read_graph('(n / name :op1 "F-16")'))[0][3] == "F-16"


def test_nodes_find_their_words():
    graph = read_graph("(d / decide-01 :ARG0 (p / person) :ARG1 (c / cat :mod (c2 / cat)))")
    assert aligned(graph, ["cat", "decision", "cat"]) == [1, None, 0, 2]
