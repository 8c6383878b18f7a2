// The start page: files, then the choices about them, then the fit.

import { byId } from "../../report/page/scripts/elements.js";
import { offerChoices } from "./start/choices.js";
import { offerFiles } from "./start/files.js";
import { offerFit } from "./start/fit.js";
import { attempt } from "./start/messages.js";
import "./start/studies.js";

const { fit, plan } = JSON.parse(byId("state").textContent);

if (fit) attempt(fit.state === "new" ? offerChoices : offerFit)(plan, fit);
else offerFiles();
