"""Where the shipped models lie."""

from pathlib import Path

SHIPPED = Path(__file__).parent / "data"
