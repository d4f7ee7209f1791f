"""Annotating event identity in the browser."""

from geolinker.web.events.routes import blueprint

__all__ = ["blueprint"]
