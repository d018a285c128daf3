"""Each rule on the shipped parser's trees, with no judge in the way."""

import random

import pytest

from sgcp_jax.models import registry
from sgcp_jax.parsers import open_parser
from sgcp_jax.syntax.labels import PHRASES, TAGS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.detokenize import detokenize
from sgcp_jax.text.tokens import tokenize
from tests.conftest import AWKWARD

NAMED = """
passive | The teacher graded the essays. | The essays were graded by the teacher.
passive | She invited us to the wedding. | We were invited to the wedding by her.
passive | The committee will review your application. | Your application will be reviewed by the committee.
passive | Shakespeare wrote Hamlet around 1600. | Hamlet was written by Shakespeare around 1600.
passive | The bank doesn't accept foreign coins. | Foreign coins aren't accepted by the bank.
passive | The auditors didn't find any errors. | No errors were found by the auditors.
passive | The police don't believe me. | I am not believed by the police.
passive | They've cancelled the concerts. | The concerts have been cancelled by them.
passive | The mayor is going to open two schools. | Two schools are going to be opened by the mayor.
passive | A manager has to sign these forms. | These forms have to be signed by a manager.
passive | The referee called off the match. | The match was called off by the referee.
passive | Our grandparents looked after my sister and me. | My sister and I were looked after by our grandparents.
passive | The thieves took all of the money. | All of the money was taken by the thieves.
passive | Did the cashier count the coins? | Were the coins counted by the cashier?
passive | Who designed the new station? | Who was the new station designed by?
passive | What did the chef prepare? | What was prepared by the chef?
passive | Yesterday Anna bought a big house. | Yesterday a big house was bought by Anna.
passive | Who did the dishes? | Who were the dishes done by?
passive | My aunt baked us a cake. | A cake was baked by my aunt for us.
passive | Our accountant checks every invoice. | Every invoice is checked by our accountant.
active | He was bitten by a snake. | A snake bit him.
active | The window was broken by a ball. | A ball broke the window.
active | Many flowers are pollinated by bees. | Bees pollinate many flowers.
active | They were picked up by their uncle. | Their uncle picked them up.
active | Why hasn't the rent been paid by the tenants? | Why haven't the tenants paid the rent?
active | The roses were not watered by the neighbours. | The neighbours did not water the roses.
active | The figures must be updated by the team by Thursday. | The team must update the figures by Thursday.
active | By whom was this portrait painted? | Who painted this portrait?
clause-first | Add the pasta when the water boils. | When the water boils, add the pasta.
clause-first | But we left just before the rain started. | But just before the rain started, we left.
clause-last | When Priya got the job, she phoned her parents. | Priya phoned her parents when she got the job.
clause-last | If you see the manager, tell him the truth. | Tell the manager the truth if you see him.
clause-last | When the sun sets, it gets cold. | It gets cold when the sun sets.
clause-last | If he buys eggs, milk and flour, Tom will bake. | Tom will bake if he buys eggs, milk and flour.
phrase-first | Helena met the new curator last week. | Last week, Helena met the new curator.
split | The lift was broken, so I took the stairs. | The lift was broken. So I took the stairs.
split | We will weed the borders and mow the lawn. | We will weed the borders. We will mow the lawn.
split | My uncle, who lives in Cardiff, drives a bus. | My uncle drives a bus. He lives in Cardiff.
split | Alex, who lives in Cardiff, drives a bus. | Alex drives a bus. Alex lives in Cardiff.
split | She ordered the mussels, which were delicious. | She ordered the mussels. They were delicious.
split | The fires have ruined homes and are moving north. | The fires have ruined homes. They are moving north.
split | Titan, a moon of Saturn, has lakes. | Titan is a moon of Saturn. Titan has lakes.
split | I washed the dishes and my brother dried them. | I washed the dishes. My brother dried them.
split | The sun came out and the children went outside. | The sun came out. The children went outside.
active | He was made to wait by the guard. | The guard made him wait.
active | The parcel was left by the courier. | The courier left the parcel.
passive | The chef chopped the onions; | The onions were chopped by the chef;
passive | The cat ate the fish 😀 | The fish was eaten by the cat 😀
passive | The dog bit the postman!! | The postman was bitten by the dog!!
passive | The baker made a wedding cake. | A wedding cake was made by the baker.
clause-last | Because I was tired, I didn't go out. | I didn't go out, because I was tired.
"""
REFUSED = """
passive | The train arrived ten minutes late. | 'arrive' has no passive
passive | The windows were washed by the caretaker. | passive already
passive | Close the door. | a command has no passive
passive | Tom washed his car. | refer back
passive | The cat cleaned itself. | refer back
passive | The inspector did not check every room. | would then mean something else
passive | After finishing lunch, Tom washed the dishes. | the wrong noun
passive | She ran three miles. | no object
active | The barista made two espressos. | not passive
active | The return must be submitted by Monday. | by whom or by what
active | The samples were sent by post. | by whom or by what
active | The tables were placed by the pond. | by whom or by what
active | Fares were raised by ten percent. | by whom or by what
clause-first | The cashier asked if I wanted a bag. | completes the words before it
clause-first | She said that she left because it was late. | belongs to another clause
clause-first | We will go only if it is dry. | clause
clause-first | He shouted "we left because it was late" | quotation marks
clause-last | After the meeting, everyone went to lunch. | no clause
phrase-first | Sergei tuned the piano an hour before the recital. | no phrase
phrase-first | The bonus depends on your results. | no phrase
split | Jonas and Elke share an office. | no two clauses
split | The pupil who answered first won a sticker. | no two clauses
split | We did not eat the cake and drink the tea. | negation covers both
split | Nobody called the police and waited outside. | cannot be the subject
clause-first | Figure out when the car will need oil. | completes the words before it
clause-last | When I typed it, it failed, so can you help? | several main clauses
split | Maybe it rained, and they left. | may govern both halves
split | He knows Tom and Anna live here. | no two clauses
active | The car was parked by the school. | by whom or by what
active | The team was beaten by two goals. | by whom or by what
active | The tickets were sold by the dozen. | by whom or by what
active | He was grabbed by the arm. | by whom or by what
active | The song was learned by ear. | by whom or by what
passive | Mum makes me laugh. | verb
passive | The coach made the team run. | second verb
passive | She promised him to come. | verb
passive | The cat didn't catch a mouse. | would then mean something else
passive | The critic praised "Hamlet." | inside quotation marks
"""
UNASKED = """
Where did Anna leave the keys? | Tell me where Anna left the keys.
How do I reset my password? | Tell me how to reset my password.
Is the shop open today? | Tell me whether the shop is open today.
Do you know where I left my phone? | Where did I leave my phone?
tell me how to boil an egg | how do I boil an egg
Why was my card declined? | How come my card was declined?
She gave the boy a book. | She gave a book to the boy.
Turn off the lights. | Turn the lights off.
Add milk to my list. | I'd like milk added to my list.
It is hard to learn a language. | Learning a language is hard.
Whether he lied is unclear. | It is unclear whether he lied.
It was late, so we left. | Because it was late, we left.
Although it rained, we stayed. | It rained, but we stayed.
The roads are closed, the council said. | The council said that the roads are closed.
In June, we moved to Leeds. | We moved to Leeds in June.
We usually walk to work. | Usually, we walk to work.
You will get a refund if the parcel is late. | If the parcel is late, you will get a refund.
Tell me the capital of Peru. | What is the capital of Peru?
Give me the ingredients of the soup. | What are the ingredients of the soup?
Tell me about Peru. | What can you tell me about Peru?
Find out when the museum closed. | When did the museum close?
Does someone else use this card? | Tell me whether someone else uses this card.
Why is the sky blue? | How come the sky is blue?
Isn't it late? | It is late, isn't it?
Aren't the shops closed? | The shops are closed, aren't they?
The film was long, wasn't it? | Wasn't the film long?
I paid yesterday, why is my card blocked? | I paid yesterday, how come my card is blocked?
Find me a plumber. | I'm looking for a plumber.
Find a cheap hotel for me. | I'm looking for a cheap hotel.
Show me the menu. | Can I see the menu?
I need a new card. | Can I get a new card?
When we arrived; they had closed the shop. | They had closed the shop when we arrived.
Can you help me pay the fee? | I need help paying the fee.
Help me to set up a printer. | I need help setting up a printer.
Can you cancel my order? | I'd like my order canceled.
It seems that he left. | He seems to have left.
Maybe she knows the answer. | She may know the answer.
I suppose we have no choice. | We have no choice, I suppose.
My card hasn't arrived yet. | My card has yet to arrive.
A taxi is waiting outside. | There is a taxi waiting outside.
I have never seen a whale. | Never have I seen a whale.
Lima is the capital of Peru. | The capital of Peru is Lima.
She locked the door and left. | After locking the door, she left.
The roof of the church is old. | The church's roof is old.
The hotel's location is perfect. | The location of the hotel is perfect.
"""
NOTHING_UNASKED = [
    "Can you help me?",
    "Can you help me out?",
    "Top up online.",
    "Look up the painting, Blue Poles.",
    "Help me jump start my car.",
    "Help me wash and dry the dog.",
    "Show the letter to your lawyer.",
    "I need you.",
    "I want to read this book.",
    "Can you play the guitar?",
    "Tell me if the parcel arrives.",
    "Tell me when you are ready.",
    "Let me know what you decide.",
    "Do you know how to swim?",
    "Show some respect.",
    "The court dismissed the appeal on the ground that it was late.",
    "She owned a shop and sold flowers.",
    "Don't you like it?",
    "I hope it stays dry.",
    "Maybe she can't come.",
    "It's the name of the song.",
    "I know Tom's name.",
    "He wore a hat and smiled.",
    "Tom is not the manager.",
    "Why don't we take a taxi?",
    "Book me in at eight.",
    "Enjoy your meal.",
    "It is easy to use.",
    "I love you.",
    "Why is the sky red at sunset?",
    "The meeting dragged on until seven.",
    "Put Slow Dance in Aisle Nine on our playlist.",
]


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


@pytest.fixture(scope="module")
def rewriter():
    return registry.open_rewriter(open_parser())


def outputs(rewriter, sentence, name=None):
    [outcome] = rewriter.rewrites([(tokenize(sentence), name)])
    return outcome if isinstance(outcome, str) else [detokenize(rewrite.words).lower() for rewrite in outcome]


@pytest.mark.parametrize(("name", "source", "expected"), rows(NAMED))
def test_a_named_rewrite(rewriter, name, source, expected):
    assert outputs(rewriter, source, name) == [expected.lower()]


@pytest.mark.parametrize(("name", "source", "reason"), rows(REFUSED))
def test_a_rewrite_that_does_not_apply_says_why(rewriter, name, source, reason):
    outcome = outputs(rewriter, source, name)
    assert isinstance(outcome, str) and reason in outcome


@pytest.mark.parametrize(("source", "expected"), rows(UNASKED))
def test_a_safe_move_is_offered_unasked(rewriter, source, expected):
    assert expected.lower() in outputs(rewriter, source)


def test_only_a_fact_is_asked_for_with_what(rewriter):
    assert outputs(rewriter, "Give me the hammer.") == ["can i get the hammer?"]


def test_a_verb_that_is_taken_for_a_noun_does_not_make_do_the_main_verb(rewriter):
    assert "done" not in str(outputs(rewriter, "What did the chef cook?", "passive"))


@pytest.mark.parametrize("source", NOTHING_UNASKED)
def test_no_unsafe_move_is_offered(rewriter, source):
    assert outputs(rewriter, source) == []


def test_a_sentence_over_the_parsers_limit_is_refused(rewriter):
    assert "limit of 200 words" in outputs(rewriter, "We saw " + "very " * 200 + "big dogs.", "passive")


class WildParser:
    """Gives the real parses with some labels changed at random, as a parser that has gone astray might."""

    def __init__(self):
        self._parser = open_parser()
        self._rng = random.Random(0)

    def parse(self, sentences):
        return [parse._replace(children=(self._spoilt(parse.children[0]),)) for parse in self._parser.parse(sentences)]

    def _spoilt(self, node):
        label = self._rng.choice(PHRASES if node.children else TAGS) if self._rng.random() < 0.1 else node.label
        return Tree(label, tuple(map(self._spoilt, node.children)), node.words)


def test_no_parse_makes_a_rule_raise():
    rewriter = registry.open_rewriter(WildParser())
    rng = random.Random(0)
    sentences = [tokenize(row[1]) for row in rows(NAMED) + rows(REFUSED)] + [tokenize(row[0]) for row in rows(UNASKED)]
    sentences += [words for words in map(tokenize, AWKWARD) if words]
    sentences += [words[rng.randrange(len(words)) :] for words in sentences]
    sentences += [words[: rng.randrange(len(words)) + 1] for words in sentences]
    outcomes = rewriter.rewrites([(words, name) for words in sentences for name in (None, *sorted(rewriter.names))])
    rewrites = [rewrite for outcome in outcomes if not isinstance(outcome, str) for rewrite in outcome]
    assert len(rewrites) > 100 and all(rewrite.words and all(rewrite.words) for rewrite in rewrites)
