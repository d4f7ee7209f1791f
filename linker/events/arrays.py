"""The types of the toolkit's arrays, and where its shipped ones lie."""

from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

SHIPPED = Path(__file__).parent / "data"

Array = npt.NDArray[Any]
Floats = npt.NDArray[np.float32]
