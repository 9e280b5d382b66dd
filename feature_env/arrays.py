"""Names for the array types that pass between modules. Docstrings give the shapes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]
Block: TypeAlias = NDArray[np.float32]
Array: TypeAlias = NDArray[Any]
