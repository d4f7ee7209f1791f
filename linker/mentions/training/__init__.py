"""Rebuilds the models in mentions/data. Run `python -m geolinker.mentions.training --help`."""
