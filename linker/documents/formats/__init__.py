"""The file formats that hold documents, tables and links."""
