// The slider with the task's steps on it, the buttons, and the keys.

import { element, make, setText } from "../dom";
import type { Playhead } from "./playhead";
import type { Step } from "./recorded";

export function connectTransport(replay: HTMLElement, playhead: Playhead, steps: readonly Step[]): void {
  const { start, end } = playhead.recorded;
  const bar = element(replay, ".transport");
  const [play, clock, stepName] = [element(bar, ".play"), element(bar, ".time"), element(bar, ".step")];
  const slider = element<HTMLInputElement>(bar, "input");
  bar.hidden = false;
  slider.min = String(start);
  slider.max = String(end);
  slider.addEventListener("input", () => playhead.seek(slider.valueAsNumber));
  play.addEventListener("click", () => playhead.togglePlaying());
  connectSpeed(element(bar, ".speed"), playhead);
  connectKeys(replay, playhead, steps);

  const lanes = 1 + Math.max(0, ...steps.map((step) => step.lane));
  const stripes = steps.map((step, index) => stripe(step, index, lanes, start, end));
  element(bar, ".stripes").append(...stripes);
  const buttons = [...replay.querySelectorAll<HTMLButtonElement>(".steps button")];
  buttons.forEach((button, index) => {
    const time = steps[index]?.start ?? start;
    button.disabled = time > end;
    button.addEventListener("click", () => playhead.seek(time));
  });

  const decimals = end - start < 0.1 ? 6 : 3;
  playhead.watch(() => {
    const { time } = playhead;
    const last = steps.findLastIndex((step) => step.start <= time && time <= step.end);
    const isCurrent = steps.map((step, index) => index === last || (step.start <= time && time < step.end));
    const reading = `${time.toFixed(decimals)} s`;
    slider.value = String(time);
    slider.setAttribute("aria-valuetext", reading);
    setText(clock, reading);
    setText(stepName, steps[last]?.name ?? "");
    setText(play, playhead.isPlaying ? "Pause" : "Play");
    for (const marks of [stripes, buttons]) {
      for (const [index, mark] of marks.entries()) mark.classList.toggle("current", isCurrent[index]);
    }
  });
}

function stripe(step: Step, index: number, lanes: number, start: number, end: number): HTMLElement {
  const percent = (time: number) => (100 * (Math.min(time, end) - start)) / (end - start || 1);
  const span = make("span", { textContent: `${index + 1} ${step.name}` });
  span.classList.toggle("failed", step.cause !== null);
  span.style.top = `${(100 * step.lane) / lanes}%`;
  span.style.setProperty("--lanes", String(lanes));
  span.style.left = `${percent(step.start)}%`;
  span.style.width = `${percent(step.end) - percent(step.start)}%`;
  return span;
}

function connectSpeed(menu: HTMLSelectElement, playhead: Playhead): void {
  const duration = playhead.recorded.end - playhead.recorded.start;
  const forLongRuns = [20, 100, 1000].filter((speed) => duration / speed >= 3);
  for (const speed of [0.01, 0.1, 0.25, 0.5, 1, 2, 5, ...forLongRuns]) {
    menu.add(new Option(`${speed}×`, String(speed), speed === playhead.speed, speed === playhead.speed));
  }
  menu.addEventListener("change", () => {
    playhead.speed = Number(menu.value);
  });
}

/** The keys work once something in the replay has been clicked or tabbed to. Elsewhere they scroll the page. */
function connectKeys(replay: HTMLElement, playhead: Playhead, steps: readonly Step[]): void {
  const { recorded } = playhead;
  const tenths = Array.from({ length: 10 }, (_, n) => recorded.start + (n * (recorded.end - recorded.start)) / 10);
  const stops = (steps.length > 0 ? steps.map((step) => step.start) : tenths).map((time) => recorded.rowTime(time));
  const actions: Record<string, () => void> = {
    " ": () => playhead.togglePlaying(),
    ArrowLeft: () => playhead.seek(playhead.time, -1),
    ArrowRight: () => playhead.seek(playhead.time, 1),
    "Shift+ArrowLeft": () => playhead.seek(stops.findLast((stop) => stop < playhead.time) ?? recorded.start),
    "Shift+ArrowRight": () => playhead.seek(stops.find((stop) => stop > playhead.time) ?? recorded.end),
    Home: () => playhead.seek(recorded.start),
    End: () => playhead.seek(recorded.end),
  };
  replay.addEventListener("keydown", (event) => {
    const action = actions[event.shiftKey ? `Shift+${event.key}` : event.key];
    const isForControl =
      event.target instanceof HTMLSelectElement || (event.target instanceof HTMLButtonElement && event.key === " ");
    if (!action || isForControl || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
}
