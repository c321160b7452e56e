// The replay of a recording: its slider, its plots and its 3D view.

import { connectDecisions } from "./decisions";
import { Playhead } from "./playhead";
import { connectDuty, connectPlot } from "./plots";
import { Recorded, type ReportData } from "./recorded";
import { stage } from "./stage";
import { connectTransport } from "./transport";

/** Framing looks at about this many shapes, over all its moments. */
const FRAMING_WORK = 5000;

export function connectReplay(replay: HTMLElement, data: ReportData): void {
  const recorded = new Recorded(data);
  const playhead = new Playhead(recorded);
  replay.classList.add("live");
  connectTransport(replay, playhead, data.steps);
  connectDecisions(replay, playhead);
  for (const figure of replay.querySelectorAll<HTMLElement>("figure.timed")) connectPlot(figure, playhead);
  for (const figure of replay.querySelectorAll<HTMLElement>("figure.duty")) connectDuty(figure, playhead);
  const viewer = stage(replay, data, "The slider and the plots work.");
  if (!viewer) return;
  const shapes = data.scene.reduce((count, node) => count + node.shapes.length, 1);
  viewer.frame(recorded.moments(Math.max(8, FRAMING_WORK / shapes)));
  for (const tool of data.tools) viewer.addPath(recorded.moments().flatMap((moment) => moment(tool) ?? []));
  viewer.addForces(data.contacts, recorded.moments(200));
  playhead.watch(() =>
    viewer.show(recorded.momentAt(playhead.time), recorded.momentAt(recorded.rowTime(playhead.time))),
  );
}
