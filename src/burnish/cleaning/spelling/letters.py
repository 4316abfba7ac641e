"""How much a spelling looks like a word, by a trigram model of the dictionary's letters.

Names that the dictionary lacks are still spelt like its words. So of Naugatuck and Naugatukc the
second is the slip, and Olathe beside Loathe is none.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from burnish.cleaning.spelling.channel import Floats
from burnish.cleaning.tally import Counts
from burnish.matching.dictionary import english
from burnish.matching.texts import pack

SYMBOLS = 27  # the letters, and one for every other character
PRIOR = 5.0  # pseudo-counts with which a trigram is shrunk to its bigram
LETTER_COST = 2.2  # nats: the mean surprise of a letter in a word
UNLIKE_WORDS = 1.0  # nats more for each letter: codes or another language, where it is silent


def oddness(typed: Sequence[str], meant: Sequence[str]) -> Floats:
    """How many nats more surprising each spelling typed is than the one meant, for its length."""
    if len(typed) == 0:
        return np.zeros(0)
    usual = _surprise(meant)
    if usual.sum() > UNLIKE_WORDS * sum(map(len, meant)):
        return np.zeros(len(typed))
    return (_surprise(typed) - usual).round(3)


def _surprise(texts: Sequence[str]) -> Floats:
    codes, starts = pack([f"  {text} " for text in texts])
    symbols = _symbols(codes)
    costs = _trigram_costs()[_trigrams(symbols)] - LETTER_COST
    costs[(symbols[2:] == 0) & (symbols[1:-1] == 0)] = 0  # digits and marks say nothing
    surprise: Floats = np.add.reduceat(costs, starts[:-1])
    return surprise


@cache
def _trigram_costs() -> Floats:
    """Minus the log chance of each symbol after each two, shape (SYMBOLS ** 3,)."""
    codes = np.frombuffer(f"  {' '.join(english())} ".encode(), np.uint8)
    counts = np.bincount(_trigrams(_symbols(codes)), minlength=SYMBOLS**3)
    counts = counts.reshape(SYMBOLS, SYMBOLS, SYMBOLS)
    bigrams = counts.sum(axis=0) + 1.0
    bigrams /= bigrams.sum(axis=1, keepdims=True)
    chances = (counts + PRIOR * bigrams) / (counts.sum(axis=2, keepdims=True) + PRIOR)
    costs: Floats = -np.log(chances).ravel()
    return costs


def _symbols(codes: np.ndarray) -> Counts:
    letters = (codes | 0x20).astype(np.intp) - ord("a") + 1  # a capital counts as its small letter
    return np.where((letters > 0) & (letters < SYMBOLS), letters, 0)


def _trigrams(symbols: Counts) -> Counts:
    """The number of each three symbols in a row. Nothing before a word's start matters."""
    first, second, third = symbols[:-2], symbols[1:-1], symbols[2:]
    return (first * (second > 0) * SYMBOLS + second) * SYMBOLS + third
