// Brings the cockpit to life, and builds it anew whenever the server has another scenario.

import { element } from "../dom";
import { firstChoices } from "./choices";
import { Cockpit } from "./cockpit";
import { Connection, type Listener } from "./connection";
import type { BlockInfo, News, Setup, Status } from "./messages";
import { type Frame, Telemetry } from "./telemetry";

class Page implements Listener {
  private readonly connection = new Connection(this);
  private readonly choices = firstChoices();
  private readonly offline = element(document, "#offline");
  private ending = new AbortController();
  private you = 0;
  private setup: Setup | undefined;
  private status: Status | undefined;
  private blocks: BlockInfo[] = [];
  private cockpit: Cockpit | undefined;

  hear(news: News): void {
    const { cockpit } = this;
    if (news.type === "hello") {
      this.you = news.you;
    } else if (news.type === "setup") {
      [this.setup, this.status, this.cockpit] = [news, undefined, undefined];
      this.ending.abort();
    } else if (news.type === "blocks") {
      this.blocks = news.blocks;
      cockpit?.diagnostics.show(news.blocks);
    } else if (news.type === "map") {
      cockpit?.map?.take(news);
    } else if (news.type === "answer") {
      cockpit?.answer(news.text, news.isError);
    } else {
      if (cockpit && news.epoch !== cockpit.context.status.epoch) cockpit.hand.dropGoals();
      this.status = news;
      if (cockpit) cockpit.context.status = news;
      // A hidden page has no animation, but its operator is still there.
      cockpit?.hand.send();
    }
  }

  see(frame: Frame): void {
    this.cockpit?.context.telemetry.take(frame);
    this.cockpit ??= this.build(frame);
    this.cockpit?.hand.send();
  }

  lose(): void {
    this.offline.hidden = false;
    this.offline.textContent = "The simulation does not answer. This page goes on when it does.";
  }

  private build(frame: Frame): Cockpit | undefined {
    const { setup, status, choices, you } = this;
    if (!setup || !status) return undefined;
    const page = element(document.importNode(element<HTMLTemplateElement>(document, "template").content, true), "main");
    document.querySelector("main")?.remove();
    document.body.append(page);
    this.offline.hidden = true;
    this.ending = new AbortController();
    const [telemetry, send] = [new Telemetry(setup.signals), this.connection.send.bind(this.connection)];
    telemetry.take(frame);
    const cockpit = new Cockpit({ page, setup, telemetry, choices, send, signal: this.ending.signal, you, status });
    cockpit.diagnostics.show(this.blocks);
    return cockpit;
  }
}

new Page();
