// Brings a report to life. The page is complete without this script, but for its 3D view.

import { element } from "../dom";
import { connectEnvelope } from "./envelope";
import { connectReplay } from "./replay";

/** Paper cannot be unfolded. */
function unfoldForPrinting(): void {
  let unfolded: HTMLDetailsElement[] = [];
  addEventListener("beforeprint", () => {
    unfolded = [...document.querySelectorAll("details")].filter((details) => !details.open);
    for (const details of unfolded) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const details of unfolded) details.open = false;
  });
}

unfoldForPrinting();
const recorded = document.querySelector("#recorded");
if (recorded) connectReplay(element(document, "#replay"), JSON.parse(recorded.textContent));
else connectEnvelope(element(document, "#envelope"), JSON.parse(element(document, "#reached").textContent));
