"""The scale of how well known a place name is, on which the lexicon stores the names of the world.

A name has the rank of its best-known bearer, and 0 if it has none. A state ranks by its people too.
"""

VILLAGE_RANK = 1
SMALL_TOWN_RANK = 2
TOWN_RANK = 3
CITY_RANK = 4
LARGE_CITY_RANK = 5
METROPOLIS_RANK = 6
COUNTRY_RANK = 7

LEAST_PEOPLE = {
    VILLAGE_RANK: 0,
    SMALL_TOWN_RANK: 3_000,
    TOWN_RANK: 10_000,
    CITY_RANK: 50_000,
    LARGE_CITY_RANK: 200_000,
    METROPOLIS_RANK: 1_000_000,
}
