"""The credit that goes with every export of OpenStreetMap's data."""

COPYRIGHT_URL = "https://www.openstreetmap.org/copyright"
CREDIT = f"© OpenStreetMap contributors, under the Open Database License (ODbL): {COPYRIGHT_URL}"
