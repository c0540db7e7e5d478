"""Every catalog derivation is marked correct, and with one slip, incorrect at that step."""

from random import Random

import pytest

import svmopt
from svmopt import _catalog
from svmopt._marking.theory import has_examples
from tests.catalog.entries import plain_names
from tests.marking.marks import mark
from tests.marking.sheets import Student, steps_of

NAMES = [name for name in plain_names() if has_examples(_catalog.load(name).problem)]
every_entry = pytest.mark.parametrize("name", NAMES)


def outcome(text, name):
    marking = mark(text, _catalog.load(name))
    return marking.verdict, marking.first_wrong_step


@every_entry
def test_a_derivation_in_other_notation_is_correct(name):
    answer = Student(name, Random(name)).answer()
    assert outcome(answer, name) == ("correct", None), answer


@every_entry
def test_a_slip_is_found_at_its_step(name):
    steps = steps_of(name)
    step = steps[NAMES.index(name) % len(steps)]
    answer = Student(name, Random(f"a slip in {name}"), slip=step).answer()
    assert outcome(answer, name) == ("incorrect", step), answer


@pytest.mark.parametrize("name", ["c-svm", "kernel-hinge", "l1-svm", "qcls", "svdd"])
def test_what_derive_prints_is_correct(name):
    random = Random(name)
    steps = svmopt.derive(name, notation=random.choice(["index", "matrix"]))
    assert outcome(random.choice([steps.latex, steps.markdown])(), name) == ("correct", None)
