"""From raw text to mentions and clusters."""
