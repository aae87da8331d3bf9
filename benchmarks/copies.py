"""Says what the copies in a long run are like. The released code imports this module too."""

import random
from collections.abc import Iterator

from leadfleet.config.icp_file import example_text

COLUMNS = 30
OVERRIDDEN = 0.01
QUOTE = "Plans start at $19 per month, with a free trial of 14 days and no card."
WHY = "The pricing page lists three plans, each with its price."

_NICE = '\n[[criteria]]\nid = "nice_{0}"\nkind = "nice"\nweight = {0}\nquestion = "Is it {0}?"\n'
FIRST_ICP = example_text()  # three must-haves
ICP = FIRST_ICP + "".join(map(_NICE.format, range(1, 6)))


def seeded_verdicts(dice: random.Random) -> Iterator[str]:
    """Yield verdicts. Three in a row are all `met` one time in five."""
    while True:
        yield from dice.choices(("met", "not_met", "unknown"), (0.575, 0.225, 0.2), k=8)


def company_name(dice: random.Random) -> str:
    return "".join(dice.choices("etaoinshrdlu", k=dice.randint(6, 24))).capitalize()
