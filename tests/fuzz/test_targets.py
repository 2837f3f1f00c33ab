"""Each fuzz target, quickly and from a fixed seed. tools/fuzz.py runs them at length."""

import random

import pytest
from fuzz.damage import damaged
from fuzz.targets import TARGETS

ROUNDS = 1500


@pytest.mark.parametrize("name", TARGETS)
def test_every_seed_is_accepted(name):
    assert all(map(TARGETS[name].check, TARGETS[name].seeds()))


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_soundly_or_refused(name):
    check, seeds, words = TARGETS[name]
    chance, inputs = random.Random(0), seeds()
    accepted = sum(check(damaged(chance.choice(inputs), chance, words)) for _ in range(ROUNDS))
    assert accepted < ROUNDS
