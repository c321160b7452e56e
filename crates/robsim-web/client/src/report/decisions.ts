// Ties the list of decisions to the replay.

import { element, make } from "../dom";
import type { Playhead } from "./playhead";

export function connectDecisions(replay: HTMLElement, playhead: Playhead): void {
  const { start, end } = playhead.recorded;
  const track = element(replay, ".track");
  for (const entry of document.querySelectorAll<HTMLElement>(".decided > li")) {
    const button = element<HTMLButtonElement>(entry, "button");
    const time = Number(button.dataset.time);
    button.disabled = false;
    button.addEventListener("click", () => {
      playhead.seek(time);
      replay.scrollIntoView();
    });
    const title = element(entry, "summary, p").textContent;
    const mark = make("a", { className: `decision ${entry.className}`, href: `#${entry.id}`, title, tabIndex: -1 });
    mark.style.left = `${(100 * (Math.min(time, end) - start)) / (end - start || 1)}%`;
    track.append(mark);
  }
}
