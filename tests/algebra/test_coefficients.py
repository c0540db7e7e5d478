"""Coefficients with more fractions than are brought to a common denominator."""

import sympy

from svmopt._algebra import constant, parameter

FRACTIONS = [1 / (parameter(name) + 1) for name in "ABDEFG"]


def test_many_fractions_stay_apart_and_still_cancel():
    weight = constant(sum(FRACTIONS))
    assert set(weight.scalar.args) == set(FRACTIONS)
    assert (weight * weight**-2 * weight).scalar == 1


def test_zero_has_one_spelling_however_the_fractions_stand():
    assert not constant(sum(FRACTIONS[:3]) - sympy.cancel(sum(FRACTIONS[:3])))
