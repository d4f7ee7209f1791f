"""From a document's clusters to their links."""
