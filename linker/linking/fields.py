"""Names for the positions inside the fields of entries and matches that hold several values."""

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Mask
from geolinker.gazetteer.records import Entries

# Among an entry's `parents`: its country, and the division straight below that.
COUNTRY_SLOT, STATE_SLOT = range(2)
# Among a match's `qualifiers` and `verdicts`: Texas and USA in "Paris, Texas, USA".
INNER_QUALIFIER, OUTER_QUALIFIER = QUALIFIER_SLOTS = range(2)

COUNTRY_NUMBERS = 2**16  # how many there can be


def country_numbers(codes: npt.NDArray[np.bytes_]) -> npt.NDArray[np.uint16]:
    """Two-letter codes as numbers, which index a table and compare quickly. No country is 0."""
    return codes.copy().view(np.uint16)


def states_of(entries: Entries) -> npt.NDArray[np.uint32]:
    """The identity of the state that each lies in, or 0."""
    return entries["parents"][:, STATE_SLOT]


def is_in_no_division(entries: Entries) -> Mask:
    """Whether nothing is known of what each lies in."""
    return np.asarray(entries["parents"][:, COUNTRY_SLOT] == 0)
