// The blocks with their rates and costs, and the signals of the one that is chosen.

import { element, make, setText } from "../dom";
import type { Context, Panel } from "./context";
import { type Diagram, drawDiagram, titleOf } from "./diagram";
import { duration, figure } from "./figures";
import type { BlockInfo, SignalInfo } from "./messages";

const MOST_ROWS = 150;

export class Diagnostics implements Panel {
  private readonly panel: HTMLElement;
  private blocks: readonly BlockInfo[] = [];
  private diagram: Diagram = { boxes: [], wires: [], fit: () => {} };
  private isDrawn = true;
  private rows: [SignalInfo, HTMLElement][] = [];

  constructor(
    private readonly context: Context,
    private readonly plot: (path: string) => void,
  ) {
    this.panel = element(context.page, "#diagnostics");
  }

  show(blocks: readonly BlockInfo[]): void {
    this.blocks = blocks;
    this.isDrawn = false;
  }

  /** With a hundred vehicles that takes long, so it waits until somebody looks. */
  private draw(): void {
    this.isDrawn = true;
    this.diagram = drawDiagram(element(this.panel, ".diagram"), this.blocks);
    for (const [index, box] of this.diagram.boxes.entries()) box.addEventListener("click", () => this.choose(index));
    this.choose(0);
  }

  update(): void {
    if (this.panel.hidden) return;
    if (!this.isDrawn) this.draw();
    this.diagram.fit();
    const { status, setup, telemetry } = this.context;
    const { lateness, overruns, ticks, blocks } = status.timing;
    const [usual, rare, worst] = lateness.map(duration);
    const late = `Late by ${usual} as a rule, ${rare} at the 99th percentile, ${worst} at worst`;
    setText(
      element(this.panel, ".timing"),
      `Step ${duration(setup.step)}. ${late}. Overruns: ${overruns} of ${ticks}.`,
    );
    for (const [index, box] of this.diagram.boxes.entries()) {
      const [[mean, longest, over] = [0, 0, 0], period] = [blocks[index], this.blocks[index]?.period ?? null];
      const rate = period === null ? "once" : `${figure(1 / (period || setup.step))} Hz`;
      setText(element(box, "small"), `${rate} · ${duration(mean)} · ${over} over`);
      box.title = `${element(box, "b").textContent}: ${duration(mean)} a step, and ${duration(longest)} at most`;
      box.classList.toggle("over", over > ticks / 100);
    }
    for (const [{ path, components }, readout] of this.rows) {
      const values = (telemetry.read(path) ?? []).slice(0, 8).map((value) => figure(value, 4));
      setText(readout, `${values.join("  ")}  ${[...new Set(components.map(({ unit }) => unit))].join(", ")}`);
    }
  }

  private choose(chosen: number): void {
    const block = this.blocks[chosen];
    if (!block) return;
    for (const [index, box] of this.diagram.boxes.entries()) box.setAttribute("aria-pressed", String(index === chosen));
    for (const [wire, from, to] of this.diagram.wires) {
      wire.classList.toggle("out", from === chosen);
      wire.classList.toggle("in", to === chosen);
    }
    this.rows = [];
    const listed = (heading: string, ports: [number, number][]) => {
      const isAmong = ({ start, components }: SignalInfo) =>
        ports.some(([first, count]) => first < start + components.length && start < first + count);
      const signals = this.context.setup.signals.filter(isAmong);
      const rows = signals.slice(0, MOST_ROWS).map((signal) => {
        const name = make("button", {
          textContent: signal.path,
          title: "Plot it",
          onclick: () => this.plot(signal.path),
        });
        const readout = make("output");
        this.rows.push([signal, readout]);
        return make("div", {}, name, readout);
      });
      return [
        make("h3", { className: heading, textContent: `${titleOf(block)} ${heading} ${signals.length}` }),
        ...rows,
      ];
    };
    element(this.panel, ".ports").replaceChildren(...listed("reads", block.inputs), ...listed("writes", block.outputs));
  }
}
