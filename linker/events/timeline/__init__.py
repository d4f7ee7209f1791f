"""From linked events to a page with their days and places."""
