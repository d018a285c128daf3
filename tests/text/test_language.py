import pytest

from sgcp_jax.text.language import is_foreign


@pytest.mark.parametrize(
    "sentence",
    [
        "quiero cambiar la fecha de mi vuelo",
        "necesito ayuda",
        "Le chat est sur la table.",
        "Ich will die Karte sperren",
        "de winkel is open",
        "COME POSSO CAMBIARE LA MIA PASSWORD?",
        "mera card kaam nahi kar raha hai",
        "Как мне сменить пароль?",
    ],
)
def test_other_languages(sentence):
    assert is_foreign(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "how do you say muchas gracias in english",
        "Play Ik Hou Van Jou by Elena Temnikova",
        "Where can I buy crème fraîche in São Paulo?",
        "gimme the weather for tmrw pls",
        "Heisenberg wasn't sure.",
        "call sarah",
        "42 17",
    ],
)
def test_english_with_strange_words(sentence):
    assert not is_foreign(sentence)
