"""Each case is a name and a small world. The right place is marked * for MATCH, + for PART_OF."""

import pytest

from bench.name_cases import is_right, link_case, read_cases
from geolinker import Linker
from tests.worlds import build_gazetteer, node

TAGS = {
    "country": {"place": "country"},
    "state": {"place": "state"},
    "city": {"place": "city", "population": "400000"},
    "town": {"place": "town"},
    "village": {"place": "village"},
    "hamlet": {"place": "hamlet"},
    "quarter": {"place": "quarter"},
    "island": {"place": "island"},
    "peak": {"natural": "peak"},
    "lake": {"natural": "water", "water": "lake"},
    "river": {"waterway": "river"},
    "street": {"highway": "residential"},
    "square": {"place": "square"},
    "station": {"railway": "station"},
    "coaches": {"amenity": "bus_station"},
    "stop": {"highway": "bus_stop"},
    "airport": {"aeroway": "aerodrome"},
    "castle": {"historic": "castle"},
    "museum": {"tourism": "museum"},
    "hotel": {"tourism": "hotel"},
    "cafe": {"amenity": "cafe"},
    "park": {"leisure": "park"},
    "school": {"amenity": "school"},
    "university": {"amenity": "university"},
    "church": {"amenity": "place_of_worship", "religion": "christian"},
    "temple": {"amenity": "place_of_worship", "religion": "buddhist"},
    "shrine": {"amenity": "place_of_worship", "religion": "shinto"},
}

SPELLINGS = [
    ("ft lorrimer", "*village Fort Lorrimer | town Lorrimer | peak Mount Lorrimer"),
    ("Saint Oswin", "*village St Oswin | town Oswin"),
    ("Ste-Aldith", "*village Sainte-Aldith | village Saint-Aldric"),
    (
        "N. Harlow Ave",
        "*street North Harlow Avenue | street South Harlow Avenue | street North Harlow Street",
    ),
    ("Fifth Ave.", "*street 5th Avenue | street 6th Avenue"),
    ("Lindenhofstr.", "*street Lindenhofstraße | village Lindenhof"),
    ("Aalvik", "*village Ålvik | village Salvik"),
    ("Soeroya", "*island Søroya | island Senoya"),
    ("Grünwalde", "*village Gruenwalde | town Grunwalden"),
    ("Dak Brong", "*village Đắk Brông | village Đắk Brăng"),
    ("Vărsand", "*village Vărsand | village Varsand"),
    ("ΚΑΛΟΧΩΡΙ", "*village Καλοχώρι | village Καλοχωριό"),
    ("Zarechnoye", "*village Заречное | village Залесное"),
    ("Harrow & Wend", "*village Harrow and Wend | town Harrow"),
    ("Kingsmere's", "*town Kingsmere | village Kingsmead"),
    ("The Narrows", "*lake Narrows | cafe Sparrows"),
    ("Orvanne", "*village L'Orvanne | village Orlanne"),
    ("Oak Field", "*village Oakfield | village Oatfield"),
    ("Marlby", "*town Marlby upon Wend | village Marlow"),
    ("Tessel", "*village Tessel (Nord) | village Kessel"),
    ("Dorna", "*town Dorna / Дорна | village Dorma"),
    ("كرمانده", "*village کرمانده | village کرمانشه"),
    ("龙门湾", "*village 龍門灣 | village 龍山灣"),
    ("髙嶋台", "*quarter 高島台 | quarter 高鳥台"),
    ("霧ケ原", "*quarter 霧ヶ原 | quarter 桐ヶ原"),
    ("柿ノ浦", "*hamlet 柿之浦 | hamlet 柿ノ木"),
    ("ﾐﾄﾞﾘﾀﾜｰ", "*museum ミドリタワー | museum ミドリホール"),
    ("さくら館", "*museum サクラ館 | museum さつき館"),
    ("緑町十二丁目", "*quarter 緑町12丁目 | quarter 緑町2丁目"),
    ("Kasumidai", "*village 霞台 name:ja-Hira=かすみだい | village 霜台 name:ja-Hira=しもだい"),
    ("もりのさわ", "*village 森沢 name:en=Morinosawa | village 林沢 name:en=Hayashizawa"),
    ("Shimbara", "*village 新原 name:ja-Latn=Shinbara | village 島原 name:ja-Latn=Shimabara"),
    ("Eastholme", "*village Westmere old_name=Eastholme | village Eastcombe"),
    ("QVL", "*airport Quenvale_Airport iata=QVL | village Quel"),
    ("Veldorian", "*country Veldoria | cafe Veldorian Delights"),
    ("Portuguese", "*country Portugal | village Portugalete"),
    ("W.Va.", "*state West Virginia | state Virginia"),
]
TYPOS = [
    ("Marrowgte", "*town Marrowgate | town Marrowfield"),
    ("Pennnington", "*village Pennington | city Kennington"),
    ("Thornbery Castle", "*castle Thornberry Castle | village Thornberry"),
    ("Halverstone railway staton", "*station Halverstone Railway Station | town Halverstone"),
    ("Quenvile station", "*station Quenville | town Quenville"),
    ("Brackenhurts Musuem", "*museum Brackenhurst Museum | village Brackenhurst"),
    ("星見ケ丘自然博物舘", "*museum 星見ヶ丘自然博物館 | quarter 星見ヶ丘"),
]
KINDS = [
    ("Alder station", "*station Alder | town Alder | stop Alder Station"),
    ("Alder station", "*station Alder | coaches Alder Station"),
    ("Alder", "*town Alder | station Alder | stop Alder"),
    ("River Wend", "*river Wend | town Wend"),
    ("Wend River", "*river River Wend | cafe Wend"),
    ("Mount Tarrow", "*peak Tarrow | town Tarrow"),
    ("Falken Castle", "*castle Schloss Falken | town Falken"),
    ("Orlin University", "*university University of Orlin | city Orlin"),
    ("city of Orlin", "*city Orlin | state Orlin Province"),
    ("Senate Square", "*square Orlin Senate Square | city Orlin"),
    ("Maritime Museum", "*museum Maritime Museum of Orlin | city Orlin"),
    ("Newport", "*town Newport | village Newpark"),
    ("Cambridge", "*town Cambridge | cafe Cambridge"),
    ("Meridian", "*hotel Hotel Meridian | cafe Merida"),
    ("Museum of Glass Art", "*museum Glass Art Museum | museum Museum of Folk Art"),
    ("Seiran Temple", "*temple 青嵐寺 name:en=Seiran-ji | village Seiran"),
    ("青嵐寺", "*temple 青嵐寺 | stop 青嵐寺"),
    ("白鷺", "*town 白鷺町 | station 白鷺"),
    ("白鷺県", "*state 白鷺県 | city 白鷺市"),
    ("天徳山青嵐寺", "*temple 青嵐寺 | peak 天徳山"),
    ("東急若葉駅", "*station 若葉 operator=東急電鉄 | station 若葉 operator=東日本旅客鉄道"),
]
PARTS = [
    ("Quenvale Airport's Terminal 2", "+airport Quenvale Airport | town Quenvale"),
    ("the main gate of Falken Castle", "+castle Falken Castle | town Falken"),
    ("Alder Station platform 4", "+station Alder | town Alder"),
    ("青嵐寺三門", "+temple 青嵐寺 | cafe 三門"),
    ("白鷺城の天守閣", "+castle 白鷺城 | town 白鷺町"),
    ("downtown Orlin", "+city Orlin | cafe Downtown"),
    ("12 Harlow Street", "+street Harlow Street | town Harlow"),
    ("白都府若葉市東山区清水1丁目294", "+quarter 清水 | cafe 清水"),
    ("Lindenweg 7a", "+street Lindenweg | cafe Linden"),
    ("48 Unmapped Road, Orlin", "+city Orlin | street Harlow Road"),
]
ABSENT = [
    ("North Harlow", "village South Harlow | village Harlow"),
    ("Westwoodham", "village Eastwoodham"),
    ("Oberlanden", "village Unterlanden"),
    ("Pier 39", "museum Pier 38"),
    ("Block C", "hotel Block B"),
    ("Harlow Road", "street Harlow Lane"),
    ("Alder station", "town Alder | stop Alder School"),
    ("Alder Zoo", "town Alder | museum Alder Museum"),
    ("Alder Plumbing Supplies", "town Alder"),
    ("Lake Tarrow", "peak Mount Tarrow | town Tarrow"),
    ("Falken Castle", "hotel Falken Castle Hotel"),
    ("Alder Primary School", "school Alder High School"),
    ("Kent", "village Kant | village Bent"),
    ("東若葉駅", "station 西若葉 | station 若葉"),
    ("青嵐院", "temple 青嵐寺"),
    ("青嵐神社", "temple 青嵐寺"),
    ("若葉温泉ホテル", "town 若葉町"),
    ("None", "village None"),
    ("Home", "hamlet Home"),
    ("N/A", "village Na"),
    ("a shop", "cafe A Shop"),
    ("Hotel", "hotel Hotel"),
    ("12345", "cafe 12345"),
]


def world(places):
    """The elements, 3 km apart, and the expected tag and URL."""
    elements, expected = [], ("NOT_FOUND", None)
    for number, place in enumerate(places.split(" | "), 1):
        kind, *words = place.split()
        tags = dict(word.split("=") for word in words if "=" in word)
        name = " ".join(word for word in words if "=" not in word).replace("_", " ")
        elements.append(node(number, 50 + 0.027 * number, 10, TAGS[kind.lstrip("*+")] | tags, name=name))
        if kind[0] in "*+":
            expected = (
                "MATCH" if kind[0] == "*" else "PART_OF",
                f"https://www.openstreetmap.org/node/{number}",
            )
    return elements, expected


@pytest.mark.parametrize(("name", "places"), SPELLINGS + TYPOS + KINDS + PARTS + ABSENT)
def test_a_name_in_a_small_world(name, places, tmp_path):
    elements, expected = world(places)
    with Linker(build_gazetteer(elements, tmp_path / "world.db")) as linker:
        link = linker.link_name(name, candidates=3)
    assert (link.tag, link.best_url) == expected, [(c.place.name, c.score, c.reason) for c in link.candidates]


def test_the_published_name_cases(shared_data, store, make_db):
    for case in read_cases(shared_data / "name-cases.jsonl"):
        assert is_right(case, link_case(case, make_db(store))), case["id"]
