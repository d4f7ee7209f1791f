"""The data of the built-in world: its places, and which country a point is in."""
