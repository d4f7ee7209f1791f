"""Mentions that another annotation scheme calls people, organisations or pronouns."""

from geolinker import Linker, read_documents
from tests.worlds import node

GUM = """# begin document
0\tParis\t(person-1-Paris_Hilton)
1\tliked\t_
2\tit\t(place-2)
3\tin\t_
4\tVaduz\t(place-3)

# end document
"""
ONTONOTES = """#begin document (a); part 000
a 0 0 Paris NNP * - - - - (ORG) (1)
a 0 1 left VBD * - - - - * -
a 0 2 Vaduz NNP * - - - - (GPE) (2)

#end document
"""


def test_only_the_places_are_linked(tmp_path, make_gazetteer):
    (tmp_path / "gum.conll").write_text(GUM)
    (tmp_path / "onto.conll").write_text(ONTONOTES)
    (tmp_path / "b.txt").write_text("Paris left Vaduz")
    (tmp_path / "b.ann").write_text("T1\tPerson 0 5\tParis\nT2\tGPE 11 16\tVaduz\n")
    towns = [node(n, 47, n, name=name, place="city") for n, name in enumerate(["Paris", "It", "Vaduz"], 1)]
    with Linker(make_gazetteer(towns)) as linker:
        documents = linker.link_all(
            read_documents(tmp_path / name for name in ("gum.conll", "onto.conll", "b.ann"))
        )
        linked = {d.id: [c.link.place.name for c in d.clusters if c.link.place] for d in documents}
    assert linked == {"gum": ["Vaduz"], "a": ["Vaduz"], "b": ["Vaduz"]}
