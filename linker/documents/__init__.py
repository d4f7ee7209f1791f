"""Documents, their mentions, clusters and links, and the file formats that hold them."""
