"""Shorthand for running the finder and reading its answers."""

from geolinker.documents.model import Document


def read(finder, text, lang=None):
    return finder.complete([Document("d", lang, text=text)])[0]


def typed(document):
    return [(mention.text, mention.type) for mention in document.mentions]


def names(document):
    return [mention.text for mention in document.mentions if mention.is_name]


def cluster_names(document):
    """The first name of each cluster."""
    return [cluster.names[0] for cluster in document.clusters if cluster.names]


def confidence_of(document, words):
    """0 where the words are no mention."""
    return max((mention.confidence for mention in document.mentions if mention.text == words), default=0)


def groups(document):
    """The words of each cluster that has several mentions."""
    mentions = document.mentions_by_id()
    members = ([document.text_of(mentions[m]) for m in cluster.mentions] for cluster in document.clusters)
    return [words for words in members if len(words) > 1]
