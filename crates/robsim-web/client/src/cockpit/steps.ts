// The task's steps so far.

import { element, make, setText } from "../dom";
import { type Context, type Panel, promptsOf, stepsSeen } from "./context";
import { fixed } from "./figures";

const MODES = ["automatic", "shared", "manual"];
const MOST_COMING = 30;

export class Steps implements Panel {
  private readonly panel: HTMLElement;
  private shown = "";

  constructor(private readonly context: Context) {
    this.panel = element(context.page, "#steps");
  }

  update(): void {
    const { telemetry, status, setup } = this.context;
    const rows = stepsSeen(this.context).map(({ name, robot, start, end, outcome, cause, prompt }) => {
      const mode = prompt ? "" : (MODES[telemetry.number(`${robot}/guidance/mode`)] ?? "");
      const isGoing = outcome === "unfinished";
      const text = isGoing || !cause ? name : `${name}: ${cause}`;
      return { text, outcome: String(outcome), note: isGoing ? mode : `${fixed(end - start, 1)} s` };
    });
    setText(element(this.panel, ".prompt"), promptsOf(this.context).join(" "));
    this.panel.hidden = rows.length + setup.plan.length === 0;
    if (JSON.stringify(rows) === this.shown) return;
    this.shown = JSON.stringify(rows);
    const count = status.earlierSteps + rows.filter(({ outcome }) => outcome !== "stopped").length;
    const coming = setup.plan.slice(count, count + MOST_COMING).map((text) => ({ text, outcome: "coming", note: "" }));
    const items = [...rows, ...coming].map(({ text, outcome, note }) => {
      const parts = [make("span", { textContent: text }), make("small", { className: note, textContent: note })];
      return make("li", { className: outcome }, ...parts);
    });
    const list = element(this.panel, "ol");
    list.replaceChildren(...items);
    const present = items[rows.length - 1];
    list.scrollTop = present ? present.offsetTop - (list.clientHeight - present.clientHeight) / 2 : 0;
    setText(element(this.panel, ".note"), count <= setup.plan.length ? `${count} of ${setup.plan.length}` : "");
  }
}
