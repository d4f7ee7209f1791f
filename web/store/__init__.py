"""The projects database, which holds people's work apart from any gazetteer."""
