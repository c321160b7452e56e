// The task's steps so far.

import { element, make, setText } from "../dom";
import { type Context, type Panel, stepsSeen } from "./context";
import { fixed } from "./figures";

const MODES = ["automatic", "shared", "manual"];

export class Steps implements Panel {
  private readonly panel: HTMLElement;
  private shown = "";

  constructor(private readonly context: Context) {
    this.panel = element(context.page, "#steps");
  }

  update(): void {
    const { telemetry, status } = this.context;
    const rows = stepsSeen(this.context).map(({ name, robot, start, end, outcome, cause }) => {
      const mode = MODES[telemetry.number(`${robot}/guidance/mode`)] ?? "";
      const isGoing = outcome === "unfinished";
      return {
        name,
        outcome,
        note: isGoing ? mode : `${fixed(end - start, 1)} s`,
        cause: isGoing ? "" : (cause ?? ""),
      };
    });
    this.panel.hidden = rows.length + status.plannedSteps === 0;
    if (JSON.stringify(rows) === this.shown) return;
    this.shown = JSON.stringify(rows);
    const list = element(this.panel, "ol");
    const items = rows.map(({ name, outcome, note, cause }) => {
      const parts = [make("span", { textContent: name }), make("small", { className: note, textContent: note })];
      return make("li", { className: outcome, title: cause }, ...parts);
    });
    list.replaceChildren(...items);
    list.scrollTop = list.scrollHeight;
    const count = status.earlierSteps + rows.length;
    setText(element(this.panel, ".note"), count <= status.plannedSteps ? `${count} of ${status.plannedSteps}` : "");
  }
}
