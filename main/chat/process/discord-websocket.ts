// @discordjs/ws has no option for a proxy, so build/discord-websocket.ts gives it this module in place of `ws`.
import { WebSocket as StandardWebSocket } from "undici";
import { createSocketDispatcher } from "./socket-dispatcher.ts";

/** Discord ends the session on codes 1000 and 1001. */
const RESUMABLE_CLOSE_CODE = 4200;

export class WebSocket extends StandardWebSocket {
  readonly #destroySockets: () => void;

  constructor(url: string) {
    const { dispatcher, destroySockets } = createSocketDispatcher();
    super(url, { dispatcher });
    this.#destroySockets = destroySockets;
  }

  /** Leaves the states `CONNECTING` and `OPEN` at once, without waiting for the peer's close frame. */
  terminate(): void {
    this.close(RESUMABLE_CLOSE_CODE);
    this.#destroySockets();
  }
}
