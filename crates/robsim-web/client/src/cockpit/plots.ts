// Plots of any signal's last seconds.

import uPlot from "uplot";
import { element, make, setText } from "../dom";
import { armOf, type Context, type Panel, seatOf } from "./context";
import { customary, figure } from "./figures";
import type { SignalInfo } from "./messages";
import { PAST_SECONDS } from "./telemetry";

const COLORS = ["#ff7a70", "#5fd38a", "#6aa9ff", "#ffc857", "#c792ea", "#4dd0e1", "#f48fb1", "#c5e1a5"];
const MOST_PLOTS = 8;

interface Curve {
  name: string;
  place: number;
}

/** The components of one signal that have one unit. */
class Plot {
  readonly figure: HTMLElement;
  private readonly chart: uPlot;
  private readonly scale: number;
  private readonly readouts: HTMLElement[];
  private readonly watcher: ResizeObserver;

  constructor(
    readonly path: string,
    unit: string,
    private readonly curves: Curve[],
    remove: () => void,
  ) {
    const [shown, scale] = customary(unit);
    const [host, close] = [make("div", { className: "chart" }), make("button", { textContent: "×", onclick: remove })];
    const title = make("span", { textContent: shown ? `${path} (${shown})` : path, title: path });
    close.setAttribute("aria-label", `Remove ${path}`);
    this.scale = scale;
    this.readouts = curves.map(() => make("output"));
    for (const [index, readout] of this.readouts.entries()) readout.style.color = COLORS[index] ?? "";
    const legend = make("div", { className: "legend" }, ...this.readouts);
    this.figure = make("figure", {}, make("figcaption", {}, title, close), host, legend);
    const axis = { stroke: "#8b98a9", grid: { stroke: "#222b38", width: 1 }, ticks: { show: false }, gap: 2 };
    const font = "11px system-ui, sans-serif";
    const options: uPlot.Options = {
      width: 200,
      height: 100,
      legend: { show: false },
      cursor: { show: false },
      padding: [8, 10, 0, 0],
      scales: {
        x: {
          time: false,
          range: (_, from, until) => [from ?? 0, Math.max(until ?? 0, (from ?? 0) + PAST_SECONDS / 4)],
        },
        y: { range: (_, low, high) => padded(low ?? 0, high ?? 0) },
      },
      axes: [
        { ...axis, font, size: 20 },
        { ...axis, font, size: 52, space: 22, values: (_, ticks) => ticks.map((tick) => figure(tick, 5)) },
      ],
      series: [{}, ...curves.map((_, index) => ({ stroke: COLORS[index], width: 1.5, points: { show: false } }))],
    };
    this.chart = new uPlot(options, [[], ...curves.map(() => [])], host);
    this.watcher = new ResizeObserver(() => this.chart.setSize({ width: host.clientWidth, height: host.clientHeight }));
    this.watcher.observe(host);
  }

  draw({ telemetry: { past, frame } }: Context): void {
    const column = ({ place }: Curve) => past.map(({ row }) => (row[place] ?? 0) * this.scale);
    this.chart.setData([past.map(({ time }) => time), ...this.curves.map(column)]);
    for (const [index, { name, place }] of this.curves.entries()) {
      const readout = this.readouts[index];
      if (readout) setText(readout, `${name} ${figure((frame.row[place] ?? 0) * this.scale, 4)}`);
    }
  }

  remove(): void {
    this.watcher.disconnect();
    this.chart.destroy();
    this.figure.remove();
  }
}

/** Rounding is not blown up to fill a plot. */
function padded(low: number, high: number): [number, number] {
  const margin = Math.max(0.08 * (high - low), 1e-3 * Math.max(Math.abs(low), Math.abs(high)), 1e-3);
  return [low - margin, high + margin];
}

export class Plots implements Panel {
  private readonly panel: HTMLElement;
  private plots: Plot[] = [];
  private drawn = -1;
  private robot: string | undefined;

  constructor(private readonly context: Context) {
    const { page, setup, choices, telemetry, signal } = context;
    this.panel = element(page, "#plots");
    const search = element<HTMLInputElement>(page, "#search");
    element(page, "#paths").append(...setup.signals.map(({ path }) => make("option", { value: path })));
    search.addEventListener("change", () => {
      const words = search.value.toLowerCase().split(/\s+/);
      const matches = ({ path }: SignalInfo) => words.every((word) => path.toLowerCase().includes(word));
      const found = telemetry.signals.get(search.value) ?? setup.signals.find(matches);
      search.setCustomValidity(found ? "" : "No signal has this in its path.");
      if (!search.reportValidity() || !found || !search.value.trim()) return;
      this.add(found.path);
      search.value = "";
      search.blur();
    });
    for (const path of choices.plots ?? []) this.show(path);
    signal.addEventListener("abort", () => {
      for (const plot of this.plots) plot.remove();
    });
  }

  add(path: string): void {
    this.show(path);
    this.remember();
    this.panel.scrollLeft = this.panel.scrollWidth;
  }

  private remember(): void {
    this.context.choices.plots = this.plots.map(({ path }) => path);
  }

  /** Until the person chooses some, the plots are of the robot that is flown. */
  private followRobot(): void {
    const { context } = this;
    const robot =
      context.setup.trainer?.arms[0] ?? seatOf(context) ?? armOf(context)?.robot ?? context.setup.robots[0]?.name;
    if (context.choices.plots || robot === this.robot) return;
    this.robot = robot;
    this.keep(() => false);
    const loaded = context.setup.robots
      .find(({ name }) => name === robot)
      ?.joints.slice(0, 2)
      .at(-1)?.name;
    const parts = loaded === undefined ? ["base/velocity"] : ["tool/position", `joints/${loaded}/effort`, "tool/force"];
    for (const part of parts) this.show(`${robot}/${part}`);
    this.keep((_, index) => index < 3);
  }

  private show(path: string): void {
    const signal = this.context.telemetry.signals.get(path);
    if (!signal || this.plots.some((plot) => plot.path === path)) return;
    for (const unit of new Set(signal.components.map((own) => own.unit))) {
      const all = signal.components.map(({ name, unit }, index) => ({ name, unit, place: signal.start + index }));
      const curves = all.filter((own) => own.unit === unit).slice(0, COLORS.length);
      const plot = new Plot(path, unit, curves, () => {
        this.keep((other) => other !== plot);
        this.remember();
      });
      this.plots.push(plot);
      this.panel.append(plot.figure);
    }
    this.keep((_, index) => index >= this.plots.length - MOST_PLOTS);
  }

  update(): void {
    const { time } = this.context.telemetry.frame;
    this.followRobot();
    if (this.panel.hidden || time === this.drawn) return;
    this.drawn = time;
    for (const plot of this.plots) plot.draw(this.context);
  }

  private keep(stays: (plot: Plot, index: number) => boolean): void {
    const kept = this.plots.filter(stays);
    for (const plot of this.plots.filter((own) => !kept.includes(own))) plot.remove();
    [this.plots, this.drawn] = [kept, -1];
  }
}
