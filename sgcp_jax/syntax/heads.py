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
    """Returns, for each leaf, the number of the leaf that it depends on, or -1 for the head of the whole tree.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> heads(read_tree("(S (NP (DT The) (NNS geese)) (VP (VBD left)))"))
    [1, 2, -1]
    """
    governors: list[int] = []

    def visit(node: Tree) -> int:
        """Records the dependencies below a node, and returns the number of the leaf that heads it."""
        if not node.children:
            governors.append(-1)
            return len(governors) - 1
        child_heads = list(map(visit, node.children))
        head = child_heads[_head_child(node)]
        for leaf in child_heads:
            if leaf != head:
                governors[leaf] = head
        return head

    visit(tree)
    return governors


def _head_child(node: Tree) -> int:
    labels = [child.label for child in node.children]
    for prefix in _HEADS.get(node.label, ()):
        fitting = [index for index, label in enumerate(labels) if label.startswith(prefix)]
        if fitting:
            return fitting[-1] if prefix == "NN" else fitting[0]  # A compound's head is its last noun.
    for index in reversed(range(len(labels))):
        if labels[index][0].isalpha():
            return index
    return len(labels) - 1
