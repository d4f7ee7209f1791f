"""Resolvers, which decide what mentions are of the same event."""
