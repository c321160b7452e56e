// A row for each vehicle, with the command and the state of each of its nodes, and a line to command any of them in.

import { element, make, setText } from "../dom";
import type { Context, Panel } from "./context";
import { fixed } from "./figures";
import { colorOf } from "./map";
import type { Fleet } from "./messages";

/** From the top down, each with a command that it takes. */
const LEVELS = {
  section: "search",
  vehicle: "go_to = [2, 3]",
  mobility: "route = [[1, 0], [1, 2]]",
  primitive: 'arcs = [{ length = 1 }, { radius = 0.5, turn = "90 deg" }]',
};

const MOST_ROWS = 100;

function levelOf(path: string): keyof typeof LEVELS {
  return path.slice(path.lastIndexOf("/") + 1) as keyof typeof LEVELS;
}

export class Hierarchy implements Panel {
  private readonly panel: HTMLElement;
  private readonly line: HTMLInputElement;
  private readonly boxes = new Map<string, HTMLElement>();
  private readonly gauges: [string, HTMLElement][] = [];
  private chosen = "";

  constructor(
    private readonly context: Context,
    { vehicles }: Fleet,
  ) {
    this.panel = element(context.page, "#hierarchy");
    this.line = element(this.panel, "input");
    const [tree, paths] = [element(this.panel, ".tree"), context.status.nodes.map(({ path }) => path)];
    for (const [index, { name }] of vehicles.slice(0, MOST_ROWS).entries()) {
      const [title, gauge] = [make("b", { textContent: name }), make("small")];
      title.style.color = colorOf(index);
      this.gauges.push([name, gauge]);
      this.place(tree, make("div", { className: "who" }, title, gauge), index + 1, 1);
    }
    const levels = Object.keys(LEVELS).filter((level) => paths.some((path) => levelOf(path) === level));
    for (const path of paths) {
      const row = vehicles.findIndex(({ name }) => path.startsWith(`${name}/`)) + 1;
      const parts = [make("b", { textContent: levelOf(path) }), make("i"), make("small")];
      const box = make("button", { className: "node", onclick: () => this.choose(path) }, ...parts);
      box.dataset.node = path;
      this.boxes.set(path, box);
      this.place(tree, box, row || `1 / span ${this.gauges.length}`, 2 + levels.indexOf(levelOf(path)));
    }
    element(this.panel, "fieldset").hidden = paths.length === 0;
    this.line.addEventListener("keydown", ({ key }) => key === "Enter" && this.give(this.line.value));
    for (const word of ["stop", "resume"])
      element(this.panel, `.${word}`).addEventListener("click", () => this.give(word));
    if (paths[0] !== undefined) this.choose(paths[0]);
  }

  /** Offers to send the chosen vehicle to a place on the map, or else the first that can be sent. */
  offer(x: number, y: number): void {
    const paths = [...this.boxes.keys()].filter((path) => ["vehicle", "mobility"].includes(levelOf(path)));
    const owner = this.chosen.slice(0, this.chosen.lastIndexOf("/") + 1);
    const node = paths.find((path) => path === this.chosen) ?? paths.find((path) => path.startsWith(owner));
    if (node === undefined) return;
    const place = `[${fixed(x, 2)}, ${fixed(y, 2)}]`;
    this.choose(node);
    this.line.value = levelOf(node) === "vehicle" ? `go_to = ${place}` : `route = [${place}]`;
    this.line.focus();
  }

  /** It says whether the answer was for this panel. */
  tell(text: string, isError: boolean): boolean {
    const answer = element(this.panel, ".answer");
    setText(answer, text);
    answer.classList.toggle("error", isError);
    return !this.panel.hidden;
  }

  update(): void {
    if (this.panel.hidden) return;
    const { status, telemetry } = this.context;
    for (const { path, command, state, is_direct } of status.nodes) {
      const box = this.boxes.get(path);
      if (!box) continue;
      box.dataset.state = state;
      setText(element(box, "i"), state);
      setText(element(box, "small"), is_direct ? `${command} (direct)` : command);
    }
    for (const [name, gauge] of this.gauges) {
      const [speed, charge] = [
        telemetry.vector(`${name}/base/velocity`).length(),
        telemetry.read(`${name}/battery/charge`)?.[0],
      ];
      const parts = [telemetry.number(`${name}/is_on`) > 0 ? `${fixed(speed, 2)} m/s` : "no power"];
      if (charge !== undefined) parts.push(`${fixed(charge / 3600, 1)} Wh`);
      setText(gauge, parts.join(" · "));
    }
  }

  private place(tree: HTMLElement, cell: HTMLElement, row: number | string, column: number): void {
    Object.assign(tree.appendChild(cell).style, { gridRow: String(row), gridColumn: String(column) });
  }

  private choose(node: string): void {
    this.chosen = node;
    for (const [path, box] of this.boxes) box.setAttribute("aria-pressed", String(path === node));
    setText(element(this.panel, ".chosen"), node);
    this.line.placeholder = `A command, such as: ${LEVELS[levelOf(node)]}`;
  }

  private give(text: string): void {
    this.tell("", false);
    if (text.trim()) this.context.send({ type: "command", node: this.chosen, text });
    this.line.select();
  }
}
