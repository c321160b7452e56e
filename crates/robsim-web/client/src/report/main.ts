// Brings a report to life. The page is complete without this script, but for the replay.

import { Viewer } from "../viewer/viewer";
import { element } from "./dom";
import { Playhead } from "./playhead";
import { connectDuty, connectPlot } from "./plots";
import { Recorded, type ReportData } from "./recorded";
import { connectTransport } from "./transport";

/** Framing looks at about this many shapes, over all its moments. */
const FRAMING_WORK = 5000;

function connectViewer(replay: HTMLElement, playhead: Playhead, data: ReportData): void {
  const { recorded } = playhead;
  const host = element(replay, ".viewer");
  const viewer = Viewer.create(host, data.scene, data.hasGravity);
  if (!viewer) {
    const notice = document.createElement("p");
    notice.className = "notice";
    notice.textContent = "The 3D view needs WebGL 2, which this browser does not offer. The slider and the plots work.";
    host.replaceWith(notice);
    return;
  }
  host.hidden = false;
  element(replay, ".help").hidden = false;
  element(host, ".reset").addEventListener("click", () => viewer.resetView());
  const shapes = data.scene.reduce((count, node) => count + node.shapes.length, 1);
  viewer.frame(recorded.moments(Math.max(8, FRAMING_WORK / shapes)));
  for (const tool of data.tools) viewer.addPath(recorded.moments().flatMap((moment) => moment(tool) ?? []));
  viewer.addForces(data.contacts, recorded.moments(200));
  playhead.watch(() =>
    viewer.show(recorded.momentAt(playhead.time), recorded.momentAt(recorded.rowTime(playhead.time))),
  );
}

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

const data: ReportData = JSON.parse(element(document, "#recorded").textContent);
const replay = element(document, "#replay");
const playhead = new Playhead(new Recorded(data));
replay.classList.add("live");
connectTransport(replay, playhead, data.steps);
for (const figure of replay.querySelectorAll<HTMLElement>("figure.timed")) connectPlot(figure, playhead);
for (const figure of replay.querySelectorAll<HTMLElement>("figure.duty")) connectDuty(figure, playhead);
unfoldForPrinting();
connectViewer(replay, playhead, data);
