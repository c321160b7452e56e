// The socket to the simulation. It comes back by itself after a break.

import type { News, Request } from "./messages";
import type { Frame } from "./telemetry";

export interface Listener {
  hear(news: News): void;
  see(frame: Frame): void;
  lose(): void;
}

/** The server holds frames back until it hears that the earlier ones have come. */
const FRAMES_PER_RECEIPT = 4;
const HEADER_BYTES = 16;

export class Connection {
  private socket: WebSocket | undefined;

  constructor(private readonly listener: Listener) {
    this.open();
  }

  send(request: Request): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(request));
  }

  private open(): void {
    const socket = new WebSocket(new URL(`socket${location.search}`, location.href.replace(/^http/, "ws")));
    let frames = 0;
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") return this.listener.hear(JSON.parse(data));
      frames += 1;
      if (frames % FRAMES_PER_RECEIPT === 0) this.send({ type: "seen", frames });
      const [now = 0, time = 0] = new Float64Array(data, 0, 2);
      this.listener.see({ now, time, row: new Float32Array(data, HEADER_BYTES) });
    };
    socket.onclose = () => {
      this.listener.lose();
      setTimeout(() => this.open(), 1000);
    };
  }
}
