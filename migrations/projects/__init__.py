"""The history of the projects database's schema."""
