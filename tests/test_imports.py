from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_one_that_imports_it():
    """Imports inside functions, and those that only type checking sees, count too."""
    graph = grimp.build_graph("geolinker", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the modules
    assert order.index("geolinker.documents.model") < order.index("geolinker.linking.linker")
