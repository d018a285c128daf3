"""Equations 1 to 10 of the paper for one example, in plain loops, sharing no code with the model."""

import math

import numpy as np

from sgcp_jax.syntax.labels import LABELS


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


def gelu(x):
    return np.array([value * (1 + math.erf(value / math.sqrt(2))) / 2 for value in x])


def affine(layer, *parts):
    return np.concatenate(parts) @ layer["kernel"] + layer.get("bias", 0)


def gru(layer, state, x):
    x_reset, x_update, x_new = np.split(affine(layer["input"], x), 3)
    h_reset, h_update, h_new = np.split(state @ layer["recurrent_kernel"] + layer["recurrent_bias"], 3)
    update = sigmoid(x_update + h_update)
    return update * state + (1 - update) * np.tanh(x_new + sigmoid(x_reset + h_reset) * h_new)


class Reference:
    def __init__(self, weights, vocabulary, source, tree, height):
        self.weights = weights
        self.vocabulary = vocabulary
        self.source = source
        self.hidden = len(weights["tree_encoder"]["parent_kernel"])
        self.encoded = self._encode_sentence()
        self.queue = []
        self.signal = []
        self._encode_node(tree, np.zeros(self.hidden), height)

    def _embed(self, word):
        table = self.weights["words"]["embedding"]
        return table[self.vocabulary.index(word if word in self.vocabulary else "<unk>")] * table.shape[1] ** 0.5

    def _encode_sentence(self):  # Eq. 1
        layers = self.weights["sentence_encoder"]
        below = [self._embed(word) for word in self.source]
        for layer in range(len(layers) // 2):
            forward = [np.zeros(self.hidden)]
            backward = [np.zeros(self.hidden)]
            for x, x_from_end in zip(below, reversed(below), strict=True):
                forward.append(gru(layers[f"forward_{layer}"], forward[-1], x))
                backward.append(gru(layers[f"backward_{layer}"], backward[-1], x_from_end))
            both = list(zip(forward[1:], reversed(backward[1:]), strict=True))
            below = [np.concatenate(pair) for pair in both]
        return [f + b for f, b in both]

    def _encode_node(self, node, parent, levels_left):  # Eq. 2, with the queue and signal of section 3.4.2.
        table = self.weights["labels"]["embedding"]
        encoder = self.weights["tree_encoder"]
        label = table[LABELS.index(node.label)] * table.shape[1] ** 0.5
        state = gelu(parent @ encoder["parent_kernel"] + affine(encoder["label"], label))
        if levels_left == 0 or not node.children:
            self.queue.append(state)
            self.signal += [1] + [0] * (len(node.tokens()) - 1)
        else:
            for child in node.children:
                self._encode_node(child, state, levels_left - 1)

    def start(self):
        pooled = np.max(self.encoded, axis=0)
        return [pooled for name in self.weights if name.startswith("decoder_")]

    def step(self, states, leaf, previous):
        """Returns the new states, each word's probability, and p_t."""
        attention = self.weights["attention"]
        heads = self.weights["heads"]
        embedded = self._embed(previous)
        below = np.concatenate([leaf, embedded])
        new_states = []
        for layer, state in enumerate(states):
            below = gru(self.weights[f"decoder_{layer}"], state, below)
            new_states.append(below)
        s = new_states[-1]

        energies = [
            affine(attention["score"], np.tanh(affine(attention["key"], h) + affine(attention["query"], s)))[0]
            for h in self.encoded
        ]
        alpha = softmax(np.array(energies))  # Eq. 4
        c = sum(a * h for a, h in zip(alpha, self.encoded, strict=True))  # Eq. 5
        p_t = sigmoid(affine(heads["gate"], c, leaf, s, embedded))[0]  # Eq. 6
        if "vocab" in heads:
            output = heads["vocab"]
        else:
            kernel = heads["narrow"]["kernel"] @ self.weights["words"]["embedding"].T
            output = {"kernel": kernel, "bias": heads["vocab_bias"]}
        p_vocab = softmax(affine(output, c, leaf, s, embedded))  # Eq. 8
        p_gen = sigmoid(affine(heads["generate"], c, s, embedded))[0]  # Eq. 9
        probabilities = dict(zip(self.vocabulary, p_gen * p_vocab, strict=True))
        for word, a in zip(self.source, alpha, strict=True):
            probabilities[word] = probabilities.get(word, 0) + (1 - p_gen) * a
        return new_states, probabilities, p_t

    def loss(self, target, forced=None):  # Eq. 10
        words = [*target, "</s>"]
        pops = [*self.signal[1:], 0, 0]
        states = self.start()
        place = 0
        previous = "<s>"
        total = 0
        for t, (word, pop) in enumerate(zip(words, pops, strict=True)):
            states, probabilities, p_t = self.step(states, self.queue[place], previous)
            total -= math.log(probabilities.get(word, probabilities["<unk>"]))
            total -= math.log(p_t if pop else 1 - p_t)
            place += pop
            previous = word if forced is None or forced(t + 1) else max(probabilities, key=probabilities.get)
        return total / len(words)

    def follow(self, words):  # Eqs. 3 and 7
        """Returns the log-probability of `words` with the gate moving the queue, and each word's place in it."""
        states = self.start()
        place = 0
        total = 0
        places = []
        for previous, word in zip(["<s>", *words], words, strict=False):
            states, probabilities, p_t = self.step(states, self.queue[place], previous)
            total += math.log(probabilities[word])
            places.append(place)
            place = place if p_t < 0.5 else min(place + 1, len(self.queue) - 1)
        return total, places
