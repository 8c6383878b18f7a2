// The page of a result.

import "./charts/pointing.js";
import "./charts/values.js";
import "./clipboard.js";
import "./report/step_buttons.js";
import { nameChartsBy } from "./charts/specs.js";
import { source } from "./offline/source.js";
import { captionOf, renamedRow, tagOf } from "./report/captions.js";
import { followAddress } from "./report/views.js";

document.body.classList.toggle("is-live", source.live);
nameChartsBy({ caption: captionOf, tag: tagOf, renamed: renamedRow });
await followAddress();
