"""A person's corrections, which every later run keeps: this name is that place, or is never a place."""

from geolinker.linking.corrections.applying import Corrections
from geolinker.linking.corrections.model import is_corrected

__all__ = ["Corrections", "is_corrected"]
