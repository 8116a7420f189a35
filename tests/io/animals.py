"""A small table of animals, and ways to write it as text."""

from helpers import dataset, write

HEADER = ["size", "weight", "colour", "kind"]
ROWS = [
    [
        f"{1.25 + i * i / 8:g}",
        "" if i == 3 else f"{(7 * i) % 11}.5",
        ["red", "blue"][i % 3 > 0],
        ["猫", "狗"][i % 2],
    ]
    for i in range(24)
]


def lines(separator=",", header=HEADER, rows=ROWS, cell=str):
    return "".join(separator.join(map(cell, row)) + "\n" for row in [header, *rows] if row)


CLEAN = lines()


def same_as_clean(name, **options):
    clean, found = dataset(write("clean.csv", CLEAN)), dataset(name, **options)
    return (found.digest, found.class_list.names) == (clean.digest, ["狗", "猫"])
