// Lays out blocks from left to right, in the order in which signals flow.

import { make } from "../dom";
import { capital } from "./figures";
import type { BlockInfo } from "./messages";

const [WIDTH, HEIGHT] = [176, 42];
const [PITCH_ACROSS, PITCH_DOWN] = [WIDTH + 30, HEIGHT + 12];

export interface Diagram {
  boxes: HTMLElement[];
  /** Each with the blocks that it goes from and to. */
  wires: [SVGElement, number, number][];
  /** Shrinks it to the room that it has, as far as it can still be read. */
  fit(): void;
}

export function feeds(writer: BlockInfo, reader: BlockInfo): boolean {
  return writer.outputs.some(([start, width]) =>
    reader.inputs.some(([other, count]) => start < other + count && other < start + width),
  );
}

export function titleOf({ name }: BlockInfo): string {
  return capital(name.replace(/^the /, "").replaceAll("`", ""));
}

/** `blocks` come in the order in which they run, so a wire to an earlier one carries the last step's value. */
export function drawDiagram(host: HTMLElement, blocks: readonly BlockInfo[]): Diagram {
  const [columns, heights]: [number[], number[]] = [[], []];
  const places = blocks.map((block, index) => {
    const behind = blocks.slice(0, index).map((other, own) => (feeds(other, block) ? (columns[own] ?? 0) + 1 : 0));
    const column = Math.max(0, ...behind);
    const row = heights[column] ?? 0;
    [columns[index], heights[column]] = [column, row + 1];
    return { x: 24 + column * PITCH_ACROSS, y: 8 + row * PITCH_DOWN };
  });

  const svg = (tag: string) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [sheet, wires]: [SVGElement, Diagram["wires"]] = [svg("svg"), []];
  const width = heights.length * PITCH_ACROSS + 8;
  sheet.setAttribute("width", String(width));
  sheet.setAttribute("height", String(Math.max(0, ...heights) * PITCH_DOWN + 8));
  for (const [from, writer] of blocks.entries()) {
    for (const [to, reader] of blocks.entries()) {
      const [start, end] = [places[from], places[to]];
      if (from === to || !start || !end || !feeds(writer, reader)) continue;
      const [x, y, level] = [start.x + WIDTH, start.y + HEIGHT / 2, end.y + HEIGHT / 2];
      const wire = sheet.appendChild(svg("path"));
      wire.setAttribute("d", `M${x} ${y} C${x + 40} ${y} ${end.x - 40} ${level} ${end.x} ${level}`);
      wire.classList.toggle("back", to < from);
      wires.push([wire, from, to]);
    }
  }

  const boxes = blocks.map((block, index) => {
    const title = titleOf(block);
    const box = make("button", { className: "block", title }, make("b", { textContent: title }), make("small"));
    const { x, y } = places[index] ?? { x: 0, y: 0 };
    Object.assign(box.style, { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
    return box;
  });
  const whole = make("div", {}, sheet, ...boxes);
  host.replaceChildren(whole);
  const fit = () => whole.style.setProperty("zoom", String(Math.max(0.65, Math.min(1, host.clientWidth / width))));
  return { boxes, wires, fit };
}
