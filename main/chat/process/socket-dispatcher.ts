import type { Socket } from "node:net";
import { buildConnector, type Dispatcher, EnvHttpProxyAgent, Pool } from "undici";

/** The transport of one WebSocket. */
export interface SocketDispatcher {
  dispatcher: Dispatcher;
  /** Closes the connection at once, without a handshake. */
  destroySockets: () => void;
}

/** Connects as `fetch` does with `NODE_USE_ENV_PROXY`: through `HTTPS_PROXY` or `HTTP_PROXY`, unless `NO_PROXY` matches. */
export function createSocketDispatcher(): SocketDispatcher {
  const sockets = new Set<Socket>();
  let isDestroyed = false;
  // undici hides an upgraded socket and removes it from its pool, so each one is recorded as it connects.
  const createPool = (origin: string | URL, options: Pool.Options): Pool => {
    const connectSocket = typeof options.connect === "function" ? options.connect : buildConnector({});
    return new Pool(origin, {
      ...options,
      connect: (target, callback) =>
        connectSocket(target, (...result) => {
          const [, socket] = result;
          if (socket) sockets.add(socket);
          callback(...result);
          if (isDestroyed) socket?.destroy();
        }),
    });
  };
  const dispatcher = new EnvHttpProxyAgent({ factory: createPool });
  return {
    dispatcher,
    destroySockets() {
      isDestroyed = true;
      for (const socket of sockets) socket.destroy();
      // Aborts a pending CONNECT request.
      void dispatcher.destroy();
    },
  };
}
