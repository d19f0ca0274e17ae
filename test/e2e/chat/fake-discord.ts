// A strict loopback server for Discord's REST API and Gateway.
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { WebSocketServer, type WebSocket } from "ws";
import { z } from "zod";
import type { FakeChat, FakeMessage, Fault, Sender } from "./fake-chat.ts";

const BOT_TOKEN = "MTAwMDAwMDAwMDAwMDAwMDAx.Gfake0.loopback-only-discord-bot-token";
export const APPLICATION_ID = "100000000000000001";
const BOT = { id: APPLICATION_ID, username: "plainsight-bot", bot: true };
export const ACCOUNTS = {
  owner: { user: { id: "200000000000000001", username: "ada" }, channelId: "300000000000000001" },
  stranger: { user: { id: "200000000000000002", username: "eve" }, channelId: "300000000000000002" },
};
const HEARTBEAT_INTERVAL_MS = 2000;
const ACKNOWLEDGEMENT_TIMEOUT_MS = 3000;
const DIRECT_MESSAGES_INTENT = 1 << 12;
/** Discord announces its per-route limits only in headers. This is the commonly reported one for messages. */
const BUCKET = { limit: 5, windowMs: 5000 };

const CODE_BLOCK_PATTERN = /^(?:[^`]*\n)?```\n([^`]*)\n```(?:\n[^`]*)?$/;
const contentSchema = z
  .string()
  .min(1)
  .max(2000)
  .refine((content) => !content.includes("`") || CODE_BLOCK_PATTERN.test(content), "Expected one code block")
  .refine((content) => !/@everyone|@here|<@/.test(content), "Contains a mention")
  .refine(
    (content) => !/:\/\/|<[#:/t]/.test(content.replace(/```[^`]*```/, "")),
    "Contains a link or markup",
  );
const buttonSchema = z.strictObject({
  type: z.literal(2),
  style: z.literal([1, 2, 3, 4]),
  label: z.string().min(1).max(80),
  custom_id: z.string().min(1).max(100),
});
const rowsSchema = z
  .array(z.strictObject({ type: z.literal(1), components: z.array(buttonSchema).min(1).max(5) }))
  .max(5)
  .refine((rows) => {
    const ids = rows.flatMap((row) => row.components.map((button) => button.custom_id));
    return new Set(ids).size === ids.length;
  }, "Duplicate custom_id");
const textFields = { content: contentSchema, allowed_mentions: z.strictObject({ parse: z.tuple([]) }) };
const editSchema = z.strictObject({ ...textFields, flags: z.literal(4), components: rowsSchema.optional() });
const postSchema = editSchema.extend({ nonce: z.string().min(1).max(25), enforce_nonce: z.literal(true) });
const noticeSchema = z.strictObject({ ...textFields, flags: z.literal(64 | 4) });
const callbackSchema = z.union([
  z.strictObject({ type: z.literal(6) }),
  z.strictObject({ type: z.literal(4), data: noticeSchema }),
]);
const nameFields = { name: z.string().regex(/^[-_a-z\d]{1,32}$/), description: z.string().min(1).max(100) };
const commandSchema = z.strictObject({
  ...nameFields,
  type: z.literal(1),
  contexts: z.array(z.literal([0, 1, 2])).min(1),
  integration_types: z.array(z.literal([0, 1])).min(1),
  options: z.array(z.strictObject({ ...nameFields, type: z.literal(3), required: z.boolean() })).max(25),
});
const identifySchema = z.object({
  token: z.string(),
  intents: z.literal(DIRECT_MESSAGES_INTENT),
  properties: z.object({ os: z.string(), browser: z.string(), device: z.string() }),
});
const payloadSchema = z.discriminatedUnion("op", [
  z.object({ op: z.literal(1), d: z.int().nullable() }),
  z.object({ op: z.literal(2), d: identifySchema }),
  z.object({ op: z.literal(6), d: z.object({ token: z.string(), session_id: z.string(), seq: z.int() }) }),
]);

type Reply = { status: number; body?: object; headers?: Record<string, string> };
type Dispatch = { t: string; d: { id?: string; [field: string]: unknown } };
type Session = { events: Dispatch[]; socket?: WebSocket };
type Interaction = { createdAt: number; isAcknowledged: boolean; timer?: NodeJS.Timeout };

function createErrorReply(status: number, code: number, message: string): Reply {
  return { status, body: { code, message } };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export class FakeDiscord implements FakeChat {
  env: Record<string, string> = {};
  tokens = { "Bot token": BOT_TOKEN };
  owner = { userId: ACCOUNTS.owner.user.id, chatId: ACCOUNTS.owner.channelId };
  messages: FakeMessage[] = [];
  violations: string[] = [];
  /** The content of each ephemeral message. */
  notices: string[] = [];
  requests: { method: string; path: string; body: unknown }[] = [];
  remainingIdentifyCount = 1000;
  isBotBlocked = false;
  /** Deleting a session makes its next resume fail. */
  readonly sessions = new Map<string, Session>();
  readonly #server = createServer();
  readonly #gateway = new WebSocketServer({ noServer: true, maxPayload: 4096 });
  readonly #interactions = new Map<string, Interaction>();
  readonly #buckets = new Map<string, { count: number; resetAt: number; isAnnounced: boolean }>();
  readonly #idsByNonce = new Map<string, string>();
  #requestTimes: number[] = [];
  #fault: Fault | undefined;
  #gatewayUrl = "";
  #lastId = 400000000000000000n;

  async listen(): Promise<void> {
    this.#server.on("request", async (request, response) => {
      const text = await readText(request).catch(() => undefined);
      if (text === undefined || this.#fault === "offline") return void request.socket.destroy();
      const { status, body, headers } = this.#handleRequest(request, parseJson(text));
      response.writeHead(status, { ...headers, ...(body && { "Content-Type": "application/json" }) });
      response.end(body && JSON.stringify(body));
    });
    this.#server.on("upgrade", (request, socket, head) => {
      if (this.#fault === "offline") return void socket.destroy();
      if (!request.url?.endsWith("?v=10&encoding=json")) this.violations.push(`Gateway URL: ${request.url}`);
      this.#gateway.handleUpgrade(request, socket, head, (client) => this.#handleConnection(client));
    });
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const host = `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    this.env.PLAINSIGHT_DISCORD_API_URL = `http://${host}/api`;
    this.#gatewayUrl = `ws://${host}`;
  }

  sendText(content: string, { from = "owner", replyTo }: { from?: Sender; replyTo?: string } = {}): void {
    const { user: author, channelId } = ACCOUNTS[from];
    const reply = replyTo && { type: 19, message_reference: { message_id: replyTo, channel_id: channelId } };
    const message = { id: this.#createId(), type: 0, channel_id: channelId, author, content };
    this.dispatchEvent({ t: "MESSAGE_CREATE", d: { ...message, ...reply } });
  }

  press(messageId: string, data: string, from: Sender = "owner"): void {
    const message = { id: messageId, channel_id: ACCOUNTS.owner.channelId, author: BOT };
    this.#dispatchInteraction(from, { type: 3, message, data: { component_type: 2, custom_id: data } });
  }

  runPairCommand(code: string): void {
    const options = [{ type: 3, name: "code", value: code }];
    this.#dispatchInteraction("owner", { type: 2, data: { type: 1, name: "pair", options } });
  }

  /** Appends `event` to each session. As on Discord, a session that starts later does not receive it. */
  dispatchEvent(event: Dispatch): void {
    for (const session of this.sessions.values()) this.#appendEvent(session, event);
  }

  setFault(fault: Fault | undefined): void {
    this.#fault = fault;
    if (fault === "offline") this.#server.closeAllConnections();
    if (fault === "offline") this.#disconnectClients((client) => client.terminate());
    if (fault === "revoked")
      this.#disconnectClients((client) => client.close(4004, "Authentication failed."));
  }

  recycleConnection(): void {
    this.#disconnectClients((client) => client.send(JSON.stringify({ op: 7, d: null })));
  }

  async close(): Promise<void> {
    this.setFault("offline");
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #createId(): string {
    return String(++this.#lastId);
  }

  #disconnectClients(disconnect: (client: WebSocket) => void): void {
    for (const session of this.sessions.values()) session.socket = undefined;
    for (const { timer } of this.#interactions.values()) clearTimeout(timer);
    for (const client of this.#gateway.clients) disconnect(client);
  }

  #dispatchInteraction(from: Sender, fields: object): void {
    const id = this.#createId();
    this.#interactions.set(id, { createdAt: Date.now(), isAcknowledged: this.#fault === "second-client" });
    const channel = { id: ACCOUNTS.owner.channelId, type: 1 };
    const common = { id, application_id: APPLICATION_ID, token: `token-${id}`, context: 1, channel };
    this.dispatchEvent({ t: "INTERACTION_CREATE", d: { ...common, user: ACCOUNTS[from].user, ...fields } });
  }

  #appendEvent(session: Session, event: Dispatch): void {
    session.events.push(event);
    this.#sendEvents(session, session.events.length - 1);
  }

  /** Sends the events whose sequence number is above `lastSequence`, if the session has a socket. */
  #sendEvents({ events, socket }: Session, lastSequence: number): void {
    if (!socket) return;
    for (const [index, event] of events.slice(lastSequence).entries()) {
      socket.send(JSON.stringify({ op: 0, s: lastSequence + index + 1, ...event }));
      const interaction = this.#interactions.get(event.d.id ?? "");
      if (!interaction || interaction.isAcknowledged) continue;
      interaction.timer ??= setTimeout(() => {
        if (socket.readyState === socket.OPEN) this.violations.push(`No callback in 3 s for ${event.d.id}`);
      }, ACKNOWLEDGEMENT_TIMEOUT_MS).unref();
    }
  }

  #handleConnection(socket: WebSocket): void {
    let sessionId: string | undefined;
    const closeWithViolation = (code: number, violation: string): void => {
      this.violations.push(`Gateway: ${violation}`);
      socket.close(code);
    };
    // The margin is for a loaded test machine.
    const timer = setTimeout(() => closeWithViolation(4009, "No heartbeat"), HEARTBEAT_INTERVAL_MS * 3);
    socket.on("error", (error) => this.violations.push(`Gateway: ${error.message}`));
    socket.on("close", (code) => {
      clearTimeout(timer);
      const session = this.sessions.get(sessionId ?? "");
      if (session?.socket === socket) session.socket = undefined;
      if (code === 1000 || code === 1001) this.sessions.delete(sessionId ?? "");
    });
    socket.on("message", (data) => {
      const { data: payload, error } = payloadSchema.safeParse(parseJson(String(data)));
      if (!payload) return closeWithViolation(4002, z.prettifyError(error));
      if (payload.op === 1) {
        timer.refresh();
        return socket.send(JSON.stringify({ op: 11 }));
      }
      if (sessionId) return closeWithViolation(4005, "Already authenticated");
      if (payload.d.token !== BOT_TOKEN || this.#fault === "revoked") return socket.close(4004);
      if (payload.op === 2) {
        if (--this.remainingIdentifyCount < 0) return closeWithViolation(4004, "Identify limit exceeded");
        sessionId = this.#createId();
        const session: Session = { events: [], socket };
        this.sessions.set(sessionId, session);
        const ready = { v: 10, user: BOT, guilds: [], application: { id: APPLICATION_ID, flags: 0 } };
        const resumption = { session_id: sessionId, resume_gateway_url: `${this.#gatewayUrl}/resume` };
        return this.#appendEvent(session, { t: "READY", d: { ...ready, ...resumption } });
      }
      const session = this.sessions.get(payload.d.session_id);
      if (!session) return socket.send(JSON.stringify({ op: 9, d: false }));
      if (payload.d.seq > session.events.length) return closeWithViolation(4007, "Invalid seq");
      sessionId = payload.d.session_id;
      session.socket = socket;
      this.#sendEvents(session, payload.d.seq);
      this.#appendEvent(session, { t: "RESUMED", d: {} });
    });
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: HEARTBEAT_INTERVAL_MS } }));
  }

  #handleRequest({ method = "", url = "", headers }: IncomingMessage, body: unknown): Reply {
    const path = url.replace(/^\/api\/v10/, "");
    this.requests.push({ method, path, body });
    this.#requestTimes = [...this.#requestTimes.filter((time) => Date.now() - time < 1000), Date.now()];
    if (this.#requestTimes.length > 50) this.violations.push("More than 50 requests in a second");
    if (!headers["user-agent"]?.startsWith("DiscordBot (")) this.violations.push("Invalid User-Agent");
    try {
      return this.#routeRequest(`${method} ${path}`, headers.authorization, body);
    } catch (error) {
      this.violations.push(
        `${method} ${path}: ${error instanceof z.ZodError ? z.prettifyError(error) : error}`,
      );
      return createErrorReply(400, 50035, "Invalid Form Body");
    }
  }

  #routeRequest(route: string, authorization: string | undefined, body: unknown): Reply {
    const callback = /^POST \/interactions\/(\d+)\/token-\1\/callback$/.exec(route);
    if (callback) return this.#handleCallback(callback[1]!, callbackSchema.parse(body));
    const followUp = new RegExp(`^POST /webhooks/${APPLICATION_ID}/token-(\\d+)$`).exec(route);
    if (followUp) {
      if (!this.#interactions.get(followUp[1]!)?.isAcknowledged) throw new Error("Follow-up before callback");
      this.notices.push(noticeSchema.parse(body).content);
      return { status: 200, body: { id: this.#createId() } };
    }
    if (authorization !== `Bot ${BOT_TOKEN}` || this.#fault === "revoked")
      return createErrorReply(401, 0, "401: Unauthorized");
    if (route === "GET /gateway/bot") {
      const limit = {
        total: 1000,
        remaining: this.remainingIdentifyCount,
        reset_after: 86_400_000,
        max_concurrency: 1,
      };
      return { status: 200, body: { url: this.#gatewayUrl, shards: 1, session_start_limit: limit } };
    }
    if (route === `POST /applications/${APPLICATION_ID}/commands`)
      return { status: 201, body: { id: this.#createId(), ...commandSchema.parse(body) } };
    const [, postChannelId] = /^POST \/channels\/(\d+)\/messages$/.exec(route) ?? [];
    if (postChannelId)
      return this.#applyRateLimit(`post-${postChannelId}`, () => this.#postMessage(postChannelId, body));
    const [, channelId, id] = /^PATCH \/channels\/(\d+)\/messages\/(\d+)$/.exec(route) ?? [];
    if (channelId && id)
      return this.#applyRateLimit(`edit-${channelId}`, () => this.#editMessage(channelId, id, body));
    throw new Error("Unknown route");
  }

  #handleCallback(id: string, callback: z.infer<typeof callbackSchema>): Reply {
    const interaction = this.#interactions.get(id);
    clearTimeout(interaction?.timer);
    if (interaction?.isAcknowledged)
      return createErrorReply(400, 40060, "Interaction has already been acknowledged.");
    if (!interaction || Date.now() - interaction.createdAt > ACKNOWLEDGEMENT_TIMEOUT_MS)
      return createErrorReply(404, 10062, "Unknown interaction");
    interaction.isAcknowledged = true;
    if (callback.type === 4) this.notices.push(callback.data.content);
    return { status: 204 };
  }

  /** The first 429 of a window is no violation, since a restarted client cannot know the bucket's state. */
  #applyRateLimit(key: string, handleRequest: () => Reply): Reply {
    const now = Date.now();
    let bucket = this.#buckets.get(key);
    if (!bucket || now >= bucket.resetAt)
      bucket = { count: 0, resetAt: now + BUCKET.windowMs, isAnnounced: false };
    if (bucket.isAnnounced) this.violations.push(`Request before retry_after in bucket ${key}`);
    if (this.#fault === "rate-limited") {
      this.#fault = undefined;
      bucket = { count: BUCKET.limit, resetAt: now + 1000, isAnnounced: false };
    }
    this.#buckets.set(key, bucket);
    bucket.count++;
    const resetSeconds = (bucket.resetAt - now) / 1000;
    const headers = {
      "X-RateLimit-Bucket": key.slice(0, 4),
      "X-RateLimit-Limit": String(BUCKET.limit),
      "X-RateLimit-Remaining": String(Math.max(0, BUCKET.limit - bucket.count)),
      "X-RateLimit-Reset-After": String(resetSeconds),
    };
    if (bucket.count <= BUCKET.limit) return { ...handleRequest(), headers };
    bucket.isAnnounced = true;
    const body = { message: "You are being rate limited.", retry_after: resetSeconds, global: false };
    return { status: 429, body, headers: { ...headers, "Retry-After": String(Math.ceil(resetSeconds)) } };
  }

  #postMessage(channelId: string, body: unknown): Reply {
    const fields = postSchema.parse(body);
    if (!Object.values(ACCOUNTS).some((account) => account.channelId === channelId))
      return createErrorReply(404, 10003, "Unknown Channel");
    if (this.isBotBlocked) return createErrorReply(403, 50007, "Cannot send messages to this user");
    const id = this.#idsByNonce.get(fields.nonce) ?? this.#createId();
    const message = { id, type: 0, channel_id: channelId, author: BOT, content: fields.content };
    if (!this.#idsByNonce.has(fields.nonce)) {
      this.#idsByNonce.set(fields.nonce, id);
      if (channelId === ACCOUNTS.owner.channelId)
        this.messages.push({ id, buttons: [], ...renderMessage(fields) });
      this.dispatchEvent({ t: "MESSAGE_CREATE", d: message });
    }
    return { status: 200, body: message };
  }

  #editMessage(channelId: string, id: string, body: unknown): Reply {
    const fields = editSchema.parse(body);
    const message = this.messages.find((candidate) => candidate.id === id);
    if (!message || channelId !== ACCOUNTS.owner.channelId)
      return createErrorReply(404, 10008, "Unknown Message");
    Object.assign(message, renderMessage(fields));
    return { status: 200, body: { id, channel_id: channelId, content: fields.content } };
  }
}

/** Omits `buttons` if the request has no `components`, in which case an edit keeps the existing ones. */
function renderMessage({ content, components }: z.infer<typeof editSchema>) {
  const buttons = components?.flatMap((row) =>
    row.components.map(({ label, custom_id: data }) => ({ label, data })),
  );
  return {
    text: content
      .replace(/^\*\*(.+)\*\*$/m, (line, title, index) => (index === 0 ? title : line))
      .replace(/```\n([^`]*)\n```/, "$1"),
    verbatimText: CODE_BLOCK_PATTERN.exec(content)?.[1] ?? "",
    ...(buttons && { buttons }),
  };
}

export async function startFakeDiscord(): Promise<FakeDiscord> {
  const fake = new FakeDiscord();
  await fake.listen();
  return fake;
}
