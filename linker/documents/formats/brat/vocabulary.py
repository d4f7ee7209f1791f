"""The names that geolinker's annotations have in brat."""

UNTYPED = "Place"
COREF = "COREF"
COREF_ATTR = "COREF_ATTR"
UNCLUSTERED = "Unclustered"  # marks a mention that could join a cluster, and is in none
MATCH = "Reference"
PART_OF = "PartOf"
# Notes that hold, as JSON, the fields that brat has no syntax for.
MENTION_NOTE = "Mention"
CLUSTER_NOTE = "Cluster"
