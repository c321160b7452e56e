"""A shape file's mass properties, as a user gets them, and a check that damage to the file does no harm."""

import contextlib
import random
import re
import warnings

import numpy as np
import robsim


def load(file, folder):
    """A free body of unit density in the shape of the file."""
    link = f"{{ name = 'part', density = 1, shapes = [{{ mesh = '{file}' }}] }}"
    (folder / "body.toml").write_text(f'format = 1\n[[joints]]\ntype = "floating"\nlink = {link}')
    return robsim.Robot.load(folder / "body.toml")


def properties(body):
    """Volume, centre, and inertia about the centre."""
    matrix = body.mass_matrix(body.neutral)
    volume, arm = matrix[0, 0], matrix[3:, :3] / matrix[0, 0]
    return volume, np.array([arm[2, 1], arm[0, 2], arm[1, 0]]), matrix[3:, 3:] + volume * arm @ arm


def mutate_and_load(file, rounds):
    """Anything but a robot or an InputError escapes. Returns how many were refused."""
    good, rng, refused = file.read_bytes(), random.Random(file.name), rounds
    numbers = [match.span() for match in re.finditer(rb"-?\d+\.?\d*", good)]
    odd = [b"0", b"-1", b"1", b"3", b"17", b"1e29", b"1e-300", b"nan", b"4294967295", b"99999999999999999999", b""]
    for _ in range(rounds):
        start, end = rng.choice(numbers)
        # Padding keeps the columns of IGES and the offsets of binary files.
        new = rng.choice(odd).rjust(end - start)
        if rng.random() < 0.3:
            start = rng.randrange(len(good))
            end, new = start + rng.choice([1, 1, 4, 30]), rng.randbytes(rng.choice([0, 1, 1, 4]))
        file.write_bytes(good[:start] + new + good[end:])
        with warnings.catch_warnings(), contextlib.suppress(robsim.InputError):
            warnings.simplefilter("ignore", robsim.InputWarning)
            load(file, file.parent)
            refused -= 1
    return refused
