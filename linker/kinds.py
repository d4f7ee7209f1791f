"""The kinds of place. Gazetteers store a kind's number, so a new kind takes the next free one."""

from enum import IntEnum

from geolinker.documents.model import PlaceClass


class Kind(IntEnum):
    """What a place is. The numbers only name the kinds: the sets below say which belong together."""

    CONTINENT = 1
    COUNTRY = 2
    STATE = 3  # a first-level division: state, province, prefecture, canton
    COUNTY = 4  # a division between a state and a municipality
    MUNICIPALITY = 5  # a boundary with no settlement node to say how large it is
    CITY = 6
    TOWN = 7
    VILLAGE = 8
    HAMLET = 9
    SUBURB = 10  # also a borough, ward or city district
    NEIGHBOURHOOD = 11  # also a quarter or city block
    LOCALITY = 12
    REGION = 13  # a named area that is no division: also a desert, plain or mountain range
    ISLAND = 14
    SEA = 15
    BAY = 16  # also a gulf, strait or fjord
    LAKE = 17  # also a pond or reservoir
    MOUNTAIN = 18  # also a hill, volcano or ridge
    PASS = 19
    VALLEY = 20
    CAPE = 21  # also a peninsula
    BEACH = 22
    WATERFALL = 23
    SPRING = 24
    FOREST = 25
    NATURE_RESERVE = 26
    LANDFORM = 27  # any other natural feature
    OTHER_AREA = 28  # land use, and postal, electoral or other boundaries

    STATION = 60
    BUS_STATION = 61
    STOP = 62  # a bus or tram stop, or a platform
    AIRPORT = 63
    PORT = 64  # also a ferry terminal, marina or pier
    JUNCTION = 65
    REST_AREA = 66
    PARKING = 67  # also a rental or charging point
    ENTRANCE = 68
    SHRINE = 69
    TEMPLE = 70
    CHURCH = 71
    WORSHIP = 72  # any other place of worship
    CASTLE = 73  # also a palace or fort
    MONUMENT = 74  # also a memorial or work of art
    HISTORIC = 75
    MUSEUM = 76  # also a gallery
    ZOO = 77  # also an aquarium
    ATTRACTION = 78  # also a theme park or viewpoint
    PARK = 79  # also a garden or playground
    SQUARE = 80
    CEMETERY = 81
    SPORT = 82
    THEATRE = 83  # also a cinema, or a concert or conference hall
    BATH = 84
    HOTEL = 85  # any lodging
    RESTAURANT = 86  # also a cafe or bar
    SHOP = 87
    MARKET = 88  # also a mall or department store
    SCHOOL = 89
    UNIVERSITY = 90
    LIBRARY = 91
    HOSPITAL = 92
    GOVERNMENT = 93  # also an embassy, court, or police or fire station
    OFFICE = 94
    INDUSTRY = 95
    TOWER = 96  # also a lighthouse
    DAM = 97
    BUILDING = 98
    SIGN = 99  # a guidepost or information board, named after what it describes
    OTHER_FACILITY = 100

    RIVER = 160  # also a stream or canal
    STREET = 161
    HIGHWAY = 162  # a motorway, trunk road or numbered road route
    PATH = 163  # also a hiking or cycling route, or a piste
    BRIDGE = 164
    TUNNEL = 165
    RAILWAY = 166  # track or route, of a train, metro or tram
    BUS_ROUTE = 167
    FERRY_ROUTE = 168
    CABLEWAY = 169
    OTHER_LINE = 170

    @property
    def place_class(self) -> PlaceClass:
        return "LOC" if self in LOCATIONS else "LINE" if self in LINES else "FAC"

    @property
    def label(self) -> str:
        """The kind as output shows it: "bus_station"."""
        return self.name.lower()


def kinds(labels: str) -> frozenset[Kind]:
    """The kinds with these labels, which spaces separate."""
    return frozenset(Kind[label.upper()] for label in labels.split())


LARGE_DIVISIONS = kinds("continent country state county")
SETTLEMENTS = kinds("municipality city town village")
QUARTERS = kinds("suburb neighbourhood")
LOCAL_DIVISIONS = SETTLEMENTS | QUARTERS | kinds("hamlet locality")
DIVISIONS = LARGE_DIVISIONS | LOCAL_DIVISIONS
AREAS = DIVISIONS | kinds("region island")  # what an address or a qualifier may name
NATURE = kinds(
    "region island sea bay lake mountain pass valley cape beach waterfall spring forest nature_reserve"
    " landform"
)
LOCATIONS = DIVISIONS | NATURE | kinds("other_area")
ROADS = kinds("street highway path square")
LINES = kinds("river street highway path bridge tunnel railway bus_route ferry_route cableway other_line")
FACILITIES = frozenset(Kind) - LOCATIONS - LINES
