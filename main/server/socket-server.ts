import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import { getFileIdentity } from "../../app/platform/file-identity.ts";
import { MAX_PENDING_REQUESTS } from "../../app/protocol/limits.ts";

/** Closes a connection that is idle for this long before its request is complete. */
const IDLE_TIMEOUT_MS = 10_000;
/** Closes a connection whose request takes this long to arrive. */
const REQUEST_TIMEOUT_MS = 30_000;

/** An HTTP server on a socket path, which can be bound again without dropping its connections. */
export class SocketServer {
  readonly #path: string;
  readonly #listener: RequestListener;
  #server: Server | undefined;
  #identity: string | undefined;
  /** One promise for each closed server that still has connections. */
  readonly #draining = new Set<Promise<unknown>>();

  constructor(path: string, listener: RequestListener) {
    this.#path = path;
    this.#listener = listener;
  }

  /** Binds the path, unless it already is this server's socket. */
  async bindSocket(): Promise<void> {
    // A named pipe cannot be deleted.
    const isFile = process.platform !== "win32";
    const identity = this.#server && isFile ? getFileIdentity(this.#path) : undefined;
    if (this.#server && (!isFile || (identity !== undefined && identity === this.#identity))) return;
    // Closing a server unlinks its path, so it must precede the new bind.
    this.#stopListening();
    this.#server = await listenOnPath(this.#path, this.#listener);
    if (isFile) this.#identity = getFileIdentity(this.#path);
  }

  /** Resolves when every connection has ended, including those accepted on a deleted socket. */
  async closeSocket(): Promise<void> {
    this.#stopListening();
    await Promise.all(this.#draining);
  }

  #stopListening(): void {
    const server = this.#server;
    if (!server) return;
    this.#server = undefined;
    const closed = new Promise((resolve) => server.close(resolve));
    this.#draining.add(closed);
    void closed.then(() => this.#draining.delete(closed));
  }
}

/** The caller must hold the single-instance lock: a file at the path is then left over from a crash. */
async function listenOnPath(path: string, listener: RequestListener): Promise<Server> {
  const isFile = process.platform !== "win32";
  if (isFile) rmSync(path, { force: true });
  const server = createServer(
    { requestTimeout: REQUEST_TIMEOUT_MS, headersTimeout: REQUEST_TIMEOUT_MS },
    listener,
  );
  // Without this listener, Node sends `100 Continue` before `Content-Length` is checked.
  server.on("checkContinue", listener);
  server.timeout = IDLE_TIMEOUT_MS;
  await once(server.listen({ path, backlog: MAX_PENDING_REQUESTS }), "listening");
  if (isFile) chmodSync(path, 0o600);
  return server;
}
