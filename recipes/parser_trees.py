"""Writes the everyday trees that the shipped parser learns from: RUNS/parser/{sound,commands,typed,gum}.trees.

Run everyday.py first. CoreNLP often takes a verb for a noun, above all at the start of a command. So its plainly wrong
trees are left out, and commands are cut from longer sentences, in which it finds the verb.
"""

import contextlib
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import command
import corpora
import everyday
import written
from lemminflect import getAllLemmas
from parsed_pairs import fitted
from parsing import write_trees

from sgcp_jax.data.parses import parsed
from sgcp_jax.parsers import open_parser
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.english.phrases import is_verb, nodes
from sgcp_jax.syntax.labels import ROOT
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.typed import tidied

CUT_COMMANDS = 12_000
GUM_COPIES = 3  # Its trees are few, and better than CoreNLP's.

_WITH_FRAGMENTS = ("sentences-ewt", "sentences-gum")  # The other corpora have whole sentences.
_CLAUSES = ("S", "SQ", "SBARQ", "SINV")
_WORD_CLASSES = {"VB": ("VERB", "AUX"), "NN": ("NOUN",), "JJ": ("ADJ", "VERB", "ADV", "NOUN")}
_NO_COMMAND = ("be", "have", "do", "can", "will", "may", "need", "want", "like", "please", "thank", "weather", "last")
_BEFORE_A_COMMAND = ("You", "should")
_NOT_IN_OLDER_TREES = ("HYPH", "GW", "NX", "NML", "AFX", "ADD", "NFP")
_QUOTES = ("``", "''")


def write(data: Path, runs: Path) -> None:
    """Writes the four files, and prints how many trees each has."""
    barred = corpora.held_out(data)
    folder = runs / "everyday"
    parses = {name: _read(folder / f"{name}.trees") for name in everyday.CORPORA}
    utterances = [tree.tokens() for name in parses if name.startswith("utterances") for tree in parses[name]]
    rows = [sentence for row in written.rows(data, barred) for sentence in row.sentences]
    tidy = {" ".join(tidied(words)): words for words in utterances}
    tidy |= {" ".join(tidied(text.split())): tuple(text.split()) for text in corpora.usable(rows, barred)}
    commands = {" ".join(tidied(words)) for words in utterances if _opens_with_a_verb(words)}
    tidy_parses = _parses(tidy, commands, folder / "parses.sqlite")

    sound = list(filter(is_sound, tidy_parses.values()))
    for name, trees in parses.items():
        if not name.startswith(("utterances", "written")):
            sound += [tree for tree in trees if is_sound(tree, may_be_a_fragment=name in _WITH_FRAGMENTS)]
    untidy = {text: tree for text, tree in tidy_parses.items() if tree.tokens() != tidy[text] and is_sound(tree)}
    typed = (fitted(tree, tidy[text]) for text, tree in untidy.items())
    cut_commands = list(dict.fromkeys(_commands_within(sound)))
    trees_by_name = {
        "sound": sound,
        "commands": random.Random(0).sample(cut_commands, min(CUT_COMMANDS, len(cut_commands))),
        "typed": list(filter(None, typed)),
        "gum": list(_in_older_conventions(_read(data / "trees/gum-silver.trees"))) * GUM_COPIES,
    }
    (runs / "parser").mkdir(exist_ok=True)
    for name, trees in trees_by_name.items():
        allowed = [tree for tree in trees if " ".join(tree.tokens()) not in barred]
        write_trees(runs / f"parser/{name}.trees", map(write_tree, allowed))
        print(f"{name}: {len(allowed)} trees")


def is_sound(parse: Tree, may_be_a_fragment: bool = False) -> bool:
    """Tells whether a parse is a clause, with a verb in each verb phrase and no tag that the dictionary rules out.

    >>> [is_sound(read_tree(f"(S (NP (PRP It)) (VP ({tag} melts)))")) for tag in ("VBZ", "NN")]
    [True, False]
    """
    [top, *_] = parse.children
    is_clause = top.label in _CLAUSES and any(map(is_verb, top.leaves()))
    if not (is_clause or may_be_a_fragment):
        return False
    for node in nodes(parse):
        if node.label == "VP" and not any(child.label.startswith(("V", "MD", "TO")) for child in node.children):
            return False
        if node.label in ("X", "FRAG") and not may_be_a_fragment:
            return False
    return all(map(_has_a_possible_tag, parse.leaves()))


def _has_a_possible_tag(leaf: Tree) -> bool:
    [word] = leaf.words
    wanted = _WORD_CLASSES.get(leaf.label[:2])
    if wanted is None or leaf.label.startswith("NNP") or not word.isalpha():
        return True
    known = getAllLemmas(word.lower())
    return not known or any(word_class in known for word_class in wanted) or word.endswith("ing")


def _read(path: Path) -> list[Tree]:
    return [read_tree(line) for line in TextFile(path)]


def _opens_with_a_verb(words: tuple[str, ...]) -> bool:
    first = words[0].lower()
    return first in getAllLemmas(first).get("VERB", ()) and first not in _NO_COMMAND and words[-1] != "?"


def _parses(sentences: Iterable[str], commands: set[str], progress_file: Path) -> dict[str, Tree]:
    """Returns CoreNLP's parses. It is shown each of the commands after "You should"."""
    shown = {text: " ".join([*_BEFORE_A_COMMAND, text[0].lower() + text[1:]]) for text in commands}
    shown = {text: shown.get(text, text) for text in sentences}
    parses = {}
    with (
        contextlib.closing(open_parser("corenlp")) as parser,
        parsed(shown.values(), parser, progress_file) as parse_of,
    ):
        for text, shown_text in shown.items():
            if not (brackets := parse_of(shown_text)):
                continue
            parse = read_tree(brackets)
            fitting = _commands_within([parse]) if text in commands else [parse]
            for tree in fitting:
                if len(tree.leaves()) == len(text.split()):
                    parses[text] = tree.with_words(text.split())
    return parses


def _commands_within(parses: Iterable[Tree]) -> Iterator[Tree]:
    """Yields what follows a modal or "to" as a command: "Melt the butter." from "We must melt the butter."."""
    for parse in parses:
        for node in nodes(parse):
            labels = [child.label for child in node.children]
            if node.label != "VP" or labels not in (["MD", "VP"], ["TO", "VP"]):
                continue
            action = node.children[1]
            first, *later = action.tokens()
            if later and action.leaves()[0].label == "VB" and first not in _NO_COMMAND:
                clause = Tree("S", (action.with_words([first.capitalize(), *later]), Tree(".", words=(".",))))
                yield Tree(ROOT, (clause,))


def _in_older_conventions(parses: Iterable[Tree]) -> Iterator[Tree]:
    """Yields the trees that CoreNLP 3.9.2 could have written, with its tag for "to" and its quotation marks."""

    def converted(node: Tree) -> Tree:
        if node.label == "IN" and node.words[0].lower() == "to":
            return node._replace(label="TO")
        if node.label in _QUOTES:
            return node._replace(words=(node.label,))
        return node._replace(children=tuple(map(converted, node.children)))

    for parse in parses:
        is_whole = all(len(leaf.words) == 1 for leaf in parse.leaves())
        if is_whole and not any(node.label in _NOT_IN_OLDER_TREES for node in nodes(parse)):
            yield converted(parse)


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)
