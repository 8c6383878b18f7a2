"""How topics split as their number grows, as the rows of a table with a column for each number."""

from typing import Any

import pandas as pd

Cell = dict[str, Any]

NEW_BELOW = 0.3  # a topic that correlates less than this with every topic of the smaller model is new


def family_rows(topics: pd.DataFrame) -> list[list[Cell | None]]:
    """Return the table's rows for one series of compare_topics.csv, with each topic beside its parent.

    A cell is a topic's record, and `span` is the number of table rows that it covers. None is an empty cell. As in
    HTML, a cell that is covered from above is left out.
    """
    sizes = sorted(topics["topics"].unique())
    children: dict[tuple[int, int], list[Cell]] = {}
    roots = []
    for cell in topics.sort_values(["topics", "parent_correlation"], ascending=[True, False]).to_dict("records"):
        cell["column"] = sizes.index(cell["topics"])
        if cell["parent_correlation"] >= NEW_BELOW:
            children.setdefault((cell["column"] - 1, cell["parent"]), []).append(cell)
        else:
            roots.append(cell)

    def rows_of(cell: Cell) -> list[list[Cell | None]]:
        rows = [row for child in children.get((cell["column"], cell["topic"]), []) for row in rows_of(child)]
        rows = rows or [[None] * (len(sizes) - 1 - cell["column"])]
        return [[cell | {"span": len(rows)}, *rows[0]], *rows[1:]]

    roots.sort(key=lambda cell: (cell["column"], cell["topic"]))
    return [[None] * root["column"] + row for root in roots for row in rows_of(root)]
