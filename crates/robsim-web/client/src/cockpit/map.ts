// The world from above: what the vehicles have charted, where they are, and where they mean to go.

import { Vector3 } from "three";
import { element, make, setText } from "../dom";
import type { Context, Panel } from "./context";
import { fixed } from "./figures";
import type { Fleet, Grid, MapNews } from "./messages";

/** Of each mark of a chart: red, green, blue and opacity. */
const MARKS = [
  [0, 0, 0, 0],
  [44, 58, 78, 255],
  [34, 92, 82, 255],
  [221, 229, 239, 255],
  [34, 92, 82, 255],
];

const VEHICLE_COLORS = ["#4d9bff", "#ffa94d", "#c79bff", "#5fd3d3", "#ff8fc7", "#c8dc5a"];

export function colorOf(vehicle: number): string {
  return VEHICLE_COLORS[vehicle % VEHICLE_COLORS.length] ?? "";
}

function picture({ columns, rows }: Grid, marks: string): HTMLCanvasElement {
  const [canvas, pixels] = [make("canvas", { width: columns, height: rows }), new ImageData(columns, rows)];
  for (let cell = 0; cell < marks.length; cell++) pixels.data.set(MARKS[Number(marks[cell])] ?? [], 4 * cell);
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return canvas;
}

export class LiveMap implements Panel {
  private readonly panel: HTMLElement;
  private readonly canvas: HTMLCanvasElement;
  private news: MapNews | undefined;
  private sheets: [Grid, HTMLCanvasElement][] = [];
  /** From the world to the canvas. */
  private transform = new DOMMatrix();

  /** `point` is told of each place that is clicked. */
  constructor(
    private readonly context: Context,
    private readonly fleet: Fleet,
    point: (x: number, y: number) => void,
  ) {
    this.panel = element(context.page, "#map");
    this.panel.hidden = false;
    this.canvas = element(this.panel, "canvas");
    this.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      const scale = this.canvas.width / this.canvas.clientWidth;
      const { x, y } = this.transform.inverse().transformPoint({ x: scale * offsetX, y: scale * offsetY });
      point(x, y);
    });
  }

  take(news: MapNews): void {
    this.news = news;
    this.sheets = news.sheets.map(({ grid, marks }) => [grid, picture(grid, marks)]);
  }

  update(): void {
    const [pen, { telemetry }] = [this.canvas.getContext("2d"), this.context];
    if (!pen) return;
    const places = this.fleet.vehicles.map(({ name }) => telemetry.vector(`${name}/base/position`));
    pen.reset();
    pen.setTransform(this.fit(places));
    pen.imageSmoothingEnabled = false;
    const pixel = this.canvas.width / (this.canvas.clientWidth || 1) / this.transform.a;
    // The true walls show faintly, so that a chart can be held against them.
    pen.fillStyle = this.sheets.length > 0 ? "#252f3d" : "#7d8a9b";
    for (const [from, to] of this.fleet.ground?.closed ?? [])
      pen.fillRect(from.x, from.y, to.x - from.x, to.y - from.y);
    for (const [{ origin, cell, columns, rows }, sheet] of this.sheets) {
      pen.drawImage(sheet, origin.x, origin.y, cell * columns, cell * rows);
    }
    const disc = (x: number, y: number, radius: number, color: string) => {
      pen.fillStyle = color;
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    };
    const line = (points: readonly (readonly number[])[], color: string) => {
      Object.assign(pen, { strokeStyle: color, lineWidth: 1.5 * pixel });
      pen.beginPath();
      for (const [x = 0, y = 0] of points) pen.lineTo(x, y);
      pen.stroke();
    };
    for (const [x, y] of this.news?.victims ?? []) disc(x, y, 4 * pixel, "#ff7a70");
    const intents = new Map(Object.entries(this.news?.intents ?? {}));
    for (const [index, { name, radius }] of this.fleet.vehicles.entries()) {
      const [{ x, y }, size] = [places[index] ?? new Vector3(), Math.max(0.75 * radius, 4 * pixel)];
      const ahead = new Vector3(size, 0, 0).applyQuaternion(telemetry.rotation(`${name}/base`));
      line(intents.get(name) ?? [], colorOf(index));
      disc(x, y, size, telemetry.number(`${name}/is_on`) > 0 ? colorOf(index) : "#59636f");
      line(
        [
          [x, y],
          [x + ahead.x, y + ahead.y],
        ],
        "#0e131a",
      );
    }
    const [covered, found] = ["covered", "victims_found"].map((part) => telemetry.read(`score/${part}`)?.[0]);
    const notes = [covered === undefined ? "" : `${fixed(100 * covered, 0)} % covered`, found ? `${found} found` : ""];
    setText(element(this.panel, ".note"), notes.filter(Boolean).join(" · "));
  }

  /** Around the arena or, with none, around the vehicles and their courses. */
  private fit(places: readonly Vector3[]): DOMMatrix {
    const { grid } = this.fleet.ground ?? {};
    const around = places.flatMap(({ x, y }) => [
      [x - 3, y - 3],
      [x + 3, y + 3],
    ]);
    const { x = 0, y = 0 } = grid?.origin ?? {};
    const corners = grid
      ? [
          [x, y],
          [x + grid.cell * grid.columns, y + grid.cell * grid.rows],
        ]
      : [...around, ...Object.values(this.news?.intents ?? {}).flat()];
    const [[left = 0, right = 1] = [], [bottom = 0, top = 1] = []] = [0, 1].map((axis) =>
      [Math.min, Math.max].map((pick) =>
        corners.reduce((end, own) => pick(end, own[axis] ?? 0), corners[0]?.[axis] ?? 0),
      ),
    );
    const { width, height } = this.canvas;
    const scale = Math.min(width / (right - left || 1), height / (top - bottom || 1));
    this.transform = new DOMMatrix([
      scale,
      0,
      0,
      -scale,
      (width - scale * (left + right)) / 2,
      (height + scale * (bottom + top)) / 2,
    ]);
    return this.transform;
  }
}
