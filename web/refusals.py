"""Reasons to turn a request down that are not bad input. `status` is the HTTP status of each."""

from geolinker.errors import GeolinkerError


class RefusalError(GeolinkerError):
    status: int


class NotSignedInError(RefusalError):
    status = 401


class ForbiddenError(RefusalError):
    status = 403


class MissingError(RefusalError):
    status = 404


class StaleError(RefusalError):
    """The edit was made on a version that has since changed."""

    status = 409


class TooLargeError(RefusalError):
    status = 413
