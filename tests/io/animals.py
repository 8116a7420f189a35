"""A small table of animals, and ways to write it as text."""

from helpers import dataset, write

HEADER = ["size", "weight", "colour", "kind"]


def animal(number):
    size = f"{1.25 + number * number / 8:g}"
    weight = "" if number == 3 else f"{(7 * number) % 11}.5"
    colour = "blue" if number % 3 else "red"
    kind = "狗" if number % 2 else "猫"
    return [size, weight, colour, kind]


ROWS = [animal(number) for number in range(24)]


def lines(separator=",", header=HEADER, rows=ROWS, cell=str):
    return "".join(separator.join(map(cell, row)) + "\n" for row in [header, *rows] if row)


CLEAN = lines()


def same_as_clean(name, **options):
    """Whether a file is read as the table's plain CSV is."""
    clean = dataset(write("clean.csv", CLEAN))
    found = dataset(name, **options)
    return found.digest == clean.digest and found.class_list.names == ["狗", "猫"]
