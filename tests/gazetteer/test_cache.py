from geolinker.gazetteer.cache import ROW_BYTES, RowCache


def reading(cache):
    asked = []

    def load(ids):
        asked.append(ids)
        return {id: b"x" * id for id in ids if id}

    return (lambda *ids: cache.read(ids, load)), asked


def test_only_what_is_missing_is_loaded():
    read, asked = reading(RowCache(100 * ROW_BYTES))
    assert read(1, 2, 0) == {1: b"x", 2: b"xx"}
    assert read(2, 3) == {2: b"xx", 3: b"xxx"}
    assert read(3) == {3: b"xxx"}
    assert asked == [{0, 1, 2}, {3}]


def test_a_batch_larger_than_the_cache_is_whole_and_is_not_kept():
    read, asked = reading(RowCache(3 * ROW_BYTES, len))
    ids = (1, 2, 3, 4, 10 * ROW_BYTES)
    assert read(*ids) == read(*ids) == {id: b"x" * id for id in ids}
    assert len(asked[1]) >= 3
