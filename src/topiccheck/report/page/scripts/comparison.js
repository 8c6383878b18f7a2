// The page of a comparison or of a test of robustness: charts and tables, and no topics to open.

import "./charts/pointing.js";
import "./charts/values.js";
import "./clipboard.js";
import "./sorting.js";
import { drawCharts } from "./charts/draw.js";

await drawCharts(document);
