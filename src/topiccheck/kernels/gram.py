"""The product of two sparse matrices that share their rows."""

import numpy as np

from topiccheck.kernels.compiler import compiled

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # a CSR matrix's indptr, indices and data


@compiled
def add_gram(left: Rows, right: Rows, out: np.ndarray) -> None:
    """out += left.T @ right."""
    (left_starts, left_columns, left_values), (starts, columns, values) = left, right
    for row in range(len(starts) - 1):
        for entry in range(left_starts[row], left_starts[row + 1]):
            target, value = out[left_columns[entry]], np.float64(left_values[entry])
            for other in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                target[np.uint32(columns[other])] += value * values[other]
