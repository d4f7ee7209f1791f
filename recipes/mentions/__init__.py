"""The recipes of the models in linker/mentions/data: `python -m recipes.mentions --help`."""
