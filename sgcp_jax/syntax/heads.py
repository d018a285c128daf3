"""Which word each word depends on, told from a tree's labels. As in AMR, content words are the heads."""

from sgcp_jax.syntax.tree import Tree

# The beginnings of the labels that may head a phrase, best first. Failing those, its last child but punctuation does.
_HEADS = {
    "S": ("VP", "S"),
    "SBARQ": ("SQ", "S"),
    **dict.fromkeys(["VP", "SQ", "SINV"], ("VP", "VB", "MD")),
    **dict.fromkeys(["NP", "WHNP"], ("NN", "NP")),
    "ADJP": ("JJ", "VB", "ADJP"),
}


def heads(tree: Tree) -> list[int]:
    """For each leaf, the number of the leaf that it depends on, or -1."""
    found: list[int] = []

    def head(node: Tree) -> int:
        if not node.children:
            found.append(-1)
            return len(found) - 1
        below = list(map(head, node.children))
        own = below[_head_child(node)]
        for leaf in below:
            found[leaf] = -1 if leaf == own else own
        return own

    head(tree)
    return found


def _head_child(node: Tree) -> int:
    labels = [child.label for child in node.children]
    for start in _HEADS.get(node.label, ()):
        if fitting := [index for index, label in enumerate(labels) if label.startswith(start)]:
            return fitting[-1 if start == "NN" else 0]
    return max(range(len(labels)), key=lambda index: (labels[index][0].isalpha(), index))
