// Keeps one Socket Mode connection open, and detects the connections of other clients to the same Slack app.
import { SocketModeClient } from "@slack/socket-mode";
import * as z from "zod/mini";
import { tryParseJson } from "../../../app/text/errors.ts";
import { ChatError } from "./platform.ts";
import { convertError, createClientOptions, REQUEST_TIMEOUT_MS, SILENT_LOGGER } from "./slack-api.ts";
import { createSocketDispatcher } from "./socket-dispatcher.ts";

const PONG_TIMEOUT_MS = 10_000;
/** How long `num_connections` may still include a socket that was closed or lost. Estimates: Slack documents neither. */
const CLOSED_SOCKET_TTL_MS = 3000;
const LOST_SOCKET_TTL_MS = 60_000;
/** Only a new connection's `hello` has `num_connections`, so an excess is checked again by reconnecting. */
const MIN_RECHECK_DELAY_MS = CLOSED_SOCKET_TTL_MS + 500;
const MAX_RECHECK_DELAY_MS = 120_000;
const SECOND_CLIENT_WARNING =
  "Another program is connected to this Slack app and receives some of its presses: use one app for each computer.";

const FRAME_SCHEMA = z.object({
  type: z.enum(["hello", "disconnect", "events_api", "interactive", "slash_commands"]),
  reason: z.optional(z.string()),
  num_connections: z.optional(z.number()),
  connection_info: z.optional(z.object({ app_id: z.optional(z.string()) })),
});
type Frame = z.infer<typeof FRAME_SCHEMA>;

export interface SocketListener {
  onReady: () => void;
  onWarning: (message: string | undefined) => void;
  /** Receives the payload of each envelope, after its acknowledgement. */
  onPayload: (payload: unknown) => void;
}

function parseFrame(data: unknown): Frame | undefined {
  return FRAME_SCHEMA.safeParse(tryParseJson(String(data))).data;
}

function createDisconnectError(reason: string | undefined): ChatError {
  if (reason === "link_disabled") {
    return new ChatError("temporary", "Socket Mode is disabled: enable it in the Slack app's settings.");
  }
  if (reason === "too_many_websockets") {
    return new ChatError("temporary", "Too many other programs are connected to this Slack app.");
  }
  return new ChatError("temporary", "Slack closed the connection.");
}

/**
 * One call of `receiveEvents`. Each connection has its own `SocketModeClient`, because the library's automatic
 * reconnection retries without limit and reports its failures as unhandled rejections.
 */
class SocketSession {
  readonly failure = Promise.withResolvers<never>();
  private readonly options: SessionOptions;
  /** Has received `hello`. It stays open until `pendingClient` has too, so that no press is lost in between. */
  private activeClient: SocketModeClient | undefined;
  private pendingClient: SocketModeClient | undefined;
  /** The timeout of `pendingClient` or, without one, the delay before the next recheck. */
  private timer: NodeJS.Timeout | undefined;
  private recheckDelayMs = MIN_RECHECK_DELAY_MS;
  private warning: string | undefined;

  constructor(options: SessionOptions) {
    this.options = options;
  }

  openConnection(): void {
    if (this.pendingClient) return;
    const { dispatcher, destroySockets } = createSocketDispatcher();
    const client = new SocketModeClient({
      appToken: this.options.appToken,
      logger: SILENT_LOGGER,
      autoReconnectEnabled: false,
      clientPingTimeout: PONG_TIMEOUT_MS,
      dispatcher,
      // Without `fetch`, the library would send its API calls through `dispatcher` too.
      clientOptions: { ...createClientOptions(this.options.apiUrl), fetch },
    });
    this.pendingClient = client;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.failSession(new ChatError("temporary", "Slack cannot be reached: the connection timed out."));
    }, REQUEST_TIMEOUT_MS);

    // The library's frame handler discards the fields of `hello`, closes the socket at once on `disconnect`, and
    // throws on a frame that is `null`. Filter its input.
    const libraryHandlers = client.listeners("ws_message");
    client.removeAllListeners("ws_message");
    client.on("ws_message", (data: unknown, ...rest: unknown[]) => {
      const frame = parseFrame(data);
      if (!frame) return;
      if (frame.type === "disconnect") return this.handleDisconnect(client, frame.reason);
      for (const handleFrame of libraryHandlers) handleFrame(data, ...rest);
      if (frame.type === "hello" && client === this.pendingClient) this.handleHello(client, frame);
    });
    client.on("slack_event", (envelope: { ack: () => Promise<void>; body: unknown }) => {
      // `ack` rejects only if the socket is closing, which `disconnected` reports.
      envelope.ack().catch(() => {});
      if (this.activeClient || this.pendingClient) this.options.listener.onPayload(envelope.body);
    });
    client.on("disconnected", () => {
      destroySockets();
      this.handleClose(client);
    });
    client.start().catch((error: unknown) => {
      if (client !== this.pendingClient) return;
      this.failSession(convertError(error, "app"));
    });
  }

  private handleHello(client: SocketModeClient, hello: Frame): void {
    const { appId, listener, staleSocketExpiries } = this.options;
    const socketAppId = hello.connection_info?.app_id;
    if (appId && socketAppId && appId !== socketAppId) {
      return this.failSession(
        new ChatError("unauthorized", "The two tokens belong to different Slack apps."),
      );
    }
    clearTimeout(this.timer);
    const previousClient = this.activeClient;
    this.activeClient = client;
    this.pendingClient = undefined;

    const previousWarning = this.warning;
    const excessCount = (hello.num_connections ?? 1) - (previousClient ? 2 : 1);
    for (const expiry of staleSocketExpiries) {
      if (excessCount <= 0 || expiry <= performance.now()) staleSocketExpiries.delete(expiry);
    }
    if (excessCount <= 0) {
      this.warning = undefined;
      this.recheckDelayMs = MIN_RECHECK_DELAY_MS;
    } else {
      if (excessCount > staleSocketExpiries.size) this.warning = SECOND_CLIENT_WARNING;
      this.timer = setTimeout(() => this.openConnection(), this.recheckDelayMs);
      this.recheckDelayMs = Math.min(this.recheckDelayMs * 2, MAX_RECHECK_DELAY_MS);
    }
    if (previousClient) this.closeConnection(previousClient, CLOSED_SOCKET_TTL_MS);
    listener.onReady();
    if (this.warning || previousWarning) listener.onWarning(this.warning);
  }

  private handleDisconnect(client: SocketModeClient, reason: string | undefined): void {
    if (client !== this.activeClient && client !== this.pendingClient) return;
    const isRoutine = reason === "warning" || reason === "refresh_requested";
    if (isRoutine && client === this.activeClient) this.openConnection();
    else this.failSession(createDisconnectError(reason));
  }

  private handleClose(client: SocketModeClient): void {
    if (client === this.activeClient && this.pendingClient) {
      this.activeClient = undefined;
      this.options.staleSocketExpiries.add(performance.now() + LOST_SOCKET_TTL_MS);
    } else if (client === this.activeClient || client === this.pendingClient) {
      this.failSession(new ChatError("temporary", "The network connection to Slack was lost."));
    }
  }

  /** The library emits `disconnected` within 1 s, even if the peer does not answer. */
  private closeConnection(client: SocketModeClient, ttlMs: number): void {
    if (client.websocket) this.options.staleSocketExpiries.add(performance.now() + ttlMs);
    void client.disconnect();
  }

  private failSession(error: ChatError): void {
    const clients = [this.activeClient, this.pendingClient];
    this.activeClient = undefined;
    this.pendingClient = undefined;
    clearTimeout(this.timer);
    for (const client of clients) if (client) this.closeConnection(client, LOST_SOCKET_TTL_MS);
    if (this.warning) this.options.listener.onWarning(undefined);
    this.failure.reject(error);
  }
}

interface SessionOptions {
  appToken: string;
  apiUrl: string | undefined;
  /** The app that the bot token belongs to. */
  appId: string | undefined;
  /** For each former socket, the `performance.now()` until which Slack may count it. Shared between sessions. */
  staleSocketExpiries: Set<number>;
  listener: SocketListener;
}

/** Reports payloads until the connection is lost, then rejects with a `ChatError`. */
export function receivePayloads(options: SessionOptions): Promise<never> {
  const session = new SocketSession(options);
  session.openConnection();
  return session.failure.promise;
}
