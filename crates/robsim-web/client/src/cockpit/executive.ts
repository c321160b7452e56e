// What the executive has decided, and a line in which to give it goals and ask it questions.

import { element, make, setText } from "../dom";
import type { Context, Panel } from "./context";
import { fixed } from "./figures";
import type { Decision } from "./messages";

function entry({ time, kind, text, steps }: Decision): HTMLElement {
  const words = text.split("`").map((textContent, index) => make(index % 2 ? "code" : "span", { textContent }));
  const planned = steps.map(({ action, outcome }) => make("li", { className: outcome, textContent: action }));
  const body = make("div", {}, ...words, ...(kind === "plan" ? [make("ol", {}, ...planned)] : []));
  return make("li", { className: kind }, make("small", { textContent: `${fixed(time, 2)} s` }), body);
}

export class Executive implements Panel {
  private readonly panel: HTMLElement;
  private readonly answer: HTMLElement;
  private shown = "";
  private isAsking = false;

  /** `reveal` brings the panel into view. */
  constructor(
    private readonly context: Context,
    private readonly reveal: () => void,
  ) {
    this.panel = element(context.page, "#executive");
    this.answer = element(this.panel, ".answer");
    const line = element<HTMLInputElement>(this.panel, "input");
    line.addEventListener("keydown", ({ key }) => {
      if (key !== "Enter" || !line.value.trim()) return;
      this.say(line.value.trim());
      line.select();
    });
    for (const word of ["approve", "reject"]) {
      element(this.panel, `.${word}`).addEventListener("click", () => this.say(word));
    }
  }

  private say(text: string): void {
    this.isAsking = true;
    setText(this.answer, "");
    this.context.send({ type: "say", text });
  }

  /** It says whether the answer was to something said here. */
  tell(text: string, isError: boolean): boolean {
    if (!this.isAsking) return false;
    this.isAsking = false;
    setText(this.answer, text);
    this.answer.classList.toggle("error", isError);
    return true;
  }

  update(): void {
    const { decisions, awaitsApproval } = this.context.status;
    const approval = element(this.panel, ".approval");
    if (awaitsApproval && approval.hidden) this.reveal();
    approval.hidden = !awaitsApproval;
    if (JSON.stringify(decisions) === this.shown) return;
    this.shown = JSON.stringify(decisions);
    const log = element(this.panel, ".log");
    const isAtEnd = log.scrollTop + log.clientHeight > log.scrollHeight - 20;
    log.replaceChildren(...(decisions ?? []).map(entry));
    if (isAtEnd) log.scrollTop = log.scrollHeight;
  }
}
