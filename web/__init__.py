"""The web app and its APIs."""
