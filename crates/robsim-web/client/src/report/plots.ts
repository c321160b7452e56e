// A cursor and readouts on the plots, which come drawn with the page.

import { element, make, setText } from "../dom";
import type { Playhead } from "./playhead";

export function connectPlot(figure: HTMLElement, playhead: Playhead): void {
  const [picture, axes] = [element(figure, ".picture"), element(figure, ".axes")];
  const [from, until] = [Number(axes.dataset.from), Number(axes.dataset.until)];
  const [scale, noise] = [Number(figure.dataset.scale), Number(figure.dataset.noise)];
  const readouts = [...figure.querySelectorAll<HTMLElement>(".readout")];
  const cursor = axes.appendChild(make("div", { className: "cursor" }));

  playhead.watch(() => {
    const valueIn = playhead.recorded.columnsAt(playhead.time);
    cursor.style.left = `${(100 * (playhead.time - from)) / (until - from)}%`;
    for (const readout of readouts) {
      const value = valueIn(Number(readout.dataset.column));
      setText(readout, `${fourDigits(Math.abs(value) < noise ? 0 : value * scale)} ${figure.dataset.unit}`);
    }
  });

  const seekTo = ({ clientX }: MouseEvent) => {
    const { left, width } = axes.getBoundingClientRect();
    playhead.seek(from + ((clientX - left) / width) * (until - from));
  };
  picture.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    picture.setPointerCapture(event.pointerId);
    // A finger may have come down only to scroll.
    if (event.pointerType !== "touch") seekTo(event);
  });
  for (const type of ["pointermove", "pointerup"] as const) {
    picture.addEventListener(type, (event) => {
      if (picture.hasPointerCapture(event.pointerId)) seekTo(event);
    });
  }
}

/** A ring shows where on its curve a motor is now. */
export function connectDuty(figure: HTMLElement, playhead: Playhead): void {
  const axes = element(figure, ".axes");
  const { from, until, bottom, top, point } = axes.dataset;
  const [across, up] = String(point).split(" ").map(Number);
  const ring = axes.appendChild(make("div", { className: "point" }));
  const percent = (value: number, low: number, high: number) => `${(100 * (value - low)) / (high - low)}%`;

  playhead.watch(() => {
    const valueIn = playhead.recorded.columnsAt(playhead.time);
    ring.style.left = percent(valueIn(Number(across)), Number(from), Number(until));
    ring.style.bottom = percent(valueIn(Number(up)), Number(bottom), Number(top));
  });
}

/** As the tables write numbers. */
function fourDigits(value: number): string {
  const size = Number(Math.abs(value).toPrecision(4));
  if (size === 0) return "0";
  if (size < 1e-4 || size >= 1e7) return value.toExponential(3);
  return value.toFixed(Math.max(0, 3 - Math.floor(Math.log10(size))));
}
