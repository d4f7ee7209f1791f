"""One Flask blueprint a module. Each turns requests into calls of the library, and decides nothing."""
