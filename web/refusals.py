"""Reasons to turn a request down, each with its HTTP status. An InputError is 422."""

from geolinker.errors import GeolinkerError


class RefusalError(GeolinkerError):
    status: int


class MalformedError(RefusalError):
    """The request does not have the documented shape."""

    status = 400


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
