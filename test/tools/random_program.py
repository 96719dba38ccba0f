#!/usr/bin/env python3
"""Prints the random C program of a seed, or those of several seeds in one file."""

import argparse

from generator.source import seed_range, source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="+", type=seed_range, help="such as 7, or 0-99")
    options = parser.parse_args()
    print(source(seed for seeds in options.seeds for seed in seeds), end="")


if __name__ == "__main__":
    main()
