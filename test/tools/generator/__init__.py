"""Seeded random C programs with directives, which must print what gcc's build of them prints.

They have no undefined behaviour, their floating-point results are exact in any order, and they
assert nothing false that hmppc may take on trust.
"""
