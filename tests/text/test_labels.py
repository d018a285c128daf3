import pytest

from sgcp_jax.text.labels import warn_of_like_labels


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["account", "chat", "Account", "account"], "a.csv: the labels 'Account' and 'account' differ only in case,"),
        (["ÉTÉ", "e\u0301te\u0301"], "differ only in case,"),
        (
            ["lost card", "Lost_Card", "lost-card"],
            "'Lost_Card' and 'lost card' and 'lost-card' differ only in case, sp",
        ),
        (["yes", "yes "], "'yes' and 'yes '"),
        ("aAbBcCdDeE", "'C' and 'c'; and 2 more such sets differ"),
    ],
)
def test_like_labels_get_one_warning(caplog, labels, message):
    warn_of_like_labels(labels, "a.csv")
    [warning] = caplog.messages
    assert message in warning


@pytest.mark.parametrize("labels", [[], ["a", "b", "a"], [-1, 0, 1, "1"], ["1-2", "12"], ["A-", "A", "A+"], ["-", "_"]])
def test_distinct_labels_get_none(caplog, labels):
    warn_of_like_labels(labels, "a.csv")
    assert not caplog.messages
