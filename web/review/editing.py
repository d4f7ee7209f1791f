"""What an action makes of a document, on the desk and in the form alike."""

from msgspec.structs import replace

from geolinker.documents.model import Document, Review
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.web.review.actions import Confirm, Decide, DocumentAction, Rename, Reopen, Restructuring
from geolinker.web.review.answers import link_for
from geolinker.web.review.clusters import find_cluster, with_cluster
from geolinker.web.review.restructuring import restructure


def edited(document: Document, action: DocumentAction, review: Review, gazetteer: Gazetteer) -> Document:
    """The document after the action, with its suggestions as they were. `review` goes with a decision."""
    if isinstance(action, Confirm):
        return document
    if isinstance(action, Restructuring):
        return restructure(document, action)
    cluster = find_cluster(document, action.cluster)
    match action:
        case Decide():
            link = link_for(action.answer, review, cluster.link, gazetteer)
            return with_cluster(document, replace(cluster, link=link))
        case Reopen():
            return with_cluster(document, replace(cluster, link=None))
        case Rename():
            names = list(dict.fromkeys(filter(None, map(str.strip, action.names))))
            if not names and not cluster.mentions:
                raise InputError("A cluster with no mentions needs a name.")
            return with_cluster(document, replace(cluster, names=names))
