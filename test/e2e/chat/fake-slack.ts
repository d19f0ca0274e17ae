import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { text as readText } from "node:stream/consumers";
import { WebSocketServer, type WebSocket } from "ws";
import * as z from "zod";
import type { FakeChat, FakeMessage, Fault, Sender } from "./fake-chat.ts";

const TEAM_ID = "T0TEAM";
const APP_ID = "A0APP";
const BOT_TOKEN = "xoxb-fake-bot-token";
const APP_TOKEN = "xapp-fake-app-token";
const USERS = {
  owner: { id: "U0OWNER", name: "ada", channel: "D0OWNER" },
  stranger: { id: "U0STRANGER", name: "mallory", channel: "D0STRANGER" },
};
const ACK_TIMEOUT_MS = 3000;
/** One second, less a tolerance for timer jitter. */
const MIN_INTERVAL_MS = 850;
/** Undocumented: the smallest size for which `msg_blocks_too_long` has been reported is 11,341. */
const MAX_BLOCKS_LENGTH = 11_000;

const createTextSchema = (maxLength: number) =>
  z.strictObject({
    type: z.literal("plain_text"),
    text: z.string().min(1).max(maxLength),
    emoji: z.literal(false),
  });
const BUTTON_SCHEMA = z.strictObject({
  type: z.literal("button"),
  text: createTextSchema(75),
  action_id: z.string().min(1).max(255),
  value: z.string().min(1).max(2000),
  style: z.enum(["primary", "danger"]).optional(),
});
const PREFORMATTED_SCHEMA = z.strictObject({
  type: z.literal("rich_text_preformatted"),
  elements: z.array(z.strictObject({ type: z.literal("text"), text: z.string().min(1).max(3000) })).min(1),
});
/** The subset of Block Kit that cannot produce markup, a mention, an emoji or a link. */
const BLOCKS_SCHEMA = z
  .array(
    z.discriminatedUnion("type", [
      z.strictObject({ type: z.literal("header"), text: createTextSchema(150) }),
      z.strictObject({ type: z.literal("section"), text: createTextSchema(3000) }),
      z.strictObject({
        type: z.literal("context"),
        elements: z.array(createTextSchema(3000)).min(1).max(10),
      }),
      z.strictObject({ type: z.literal("rich_text"), elements: z.array(PREFORMATTED_SCHEMA).min(1) }),
      z.strictObject({ type: z.literal("actions"), elements: z.array(BUTTON_SCHEMA).min(1).max(25) }),
    ]),
  )
  .min(1)
  .max(50);

export interface FakeSlack extends FakeChat {
  /** The text of each ephemeral message. */
  notices: string[];
  /** The bot token's scopes, and the app and Enterprise Grid organization that it belongs to. Tests may change them. */
  installation: { scopes: string[]; appId: string; enterpriseId?: string };
  /** Sends a frame unchanged. It must be acknowledged if it has an `envelope_id`. */
  sendFrame(frame: Frame | null): void;
  getSocketCount(): number;
}

type Frame = Record<string, unknown>;
type Arguments = Record<string, string | undefined>;

/** An `ok: false` response. `ratelimited` has HTTP status 429. */
class ApiError extends Error {}

function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}

export async function startFakeSlack(): Promise<FakeSlack> {
  const messages: FakeMessage[] = [];
  const strangerMessages: FakeMessage[] = [];
  const violations: string[] = [];
  const notices: string[] = [];
  const installation: FakeSlack["installation"] = {
    scopes: ["chat:write", "im:history", "users:read"],
    appId: APP_ID,
  };
  const tickets = new Set<string>();
  const connections = new Set<Socket>();
  const queuedFrames: (Frame | null)[] = [];
  const ackTimers = new Map<unknown, { socket: WebSocket; timer: NodeJS.Timeout }>();
  const lastPostTimes = new Map<string, number>();
  const rateLimitTimes = new Map<string, number>();
  let activeSocket: WebSocket | undefined;
  let fault: Fault | undefined;
  let fallbackText: string | undefined;
  let timestampCount = 0;

  /** On Enterprise Grid, a payload names another workspace of the organization as the user's. */
  const getUserTeamId = () => (installation.enterpriseId ? "T0SIBLING" : TEAM_ID);
  const createTimestamp = () => `1700000000.${String(++timestampCount).padStart(6, "0")}`;
  const isWithinInterval = (time = -Infinity) => performance.now() - time < MIN_INTERVAL_MS;

  function rejectViolation(code: string, description: string): never {
    violations.push(`${code}: ${description}`);
    throw new ApiError(code);
  }

  function parseContent(args: Arguments): Omit<FakeMessage, "id"> {
    fallbackText ??= args.text;
    if (!args.text || args.text !== fallbackText || /[<@]|:\/\//.test(args.text)) {
      violations.push(`Top-level text must be constant, with no mention or link: ${args.text}`);
    }
    if (args.link_names === "true" || args.parse !== "none" || args.attachments || args.markdown_text) {
      violations.push("link_names, parse, attachments or markdown_text permits a mention or a link");
    }
    const blocks = BLOCKS_SCHEMA.safeParse(parseJson(args.blocks));
    if (!blocks.success) rejectViolation("invalid_blocks", z.prettifyError(blocks.error));
    if (args.blocks!.length > MAX_BLOCKS_LENGTH)
      rejectViolation("msg_blocks_too_long", `${args.blocks!.length}`);

    const lines: string[] = [];
    const verbatimLines: string[] = [];
    const buttons: z.infer<typeof BUTTON_SCHEMA>[] = [];
    for (const block of blocks.data) {
      if (block.type === "actions") buttons.push(...block.elements);
      else if (block.type === "context") lines.push(...block.elements.map(({ text }) => text));
      else if (block.type === "rich_text") {
        const texts = block.elements.map(({ elements }) => elements.map(({ text }) => text).join(""));
        lines.push(...texts);
        verbatimLines.push(...texts);
      } else lines.push(block.text.text);
    }
    if (new Set(buttons.map((button) => button.action_id)).size < buttons.length) {
      rejectViolation("invalid_blocks", "action_id is not unique");
    }
    return {
      text: lines.join("\n"),
      verbatimText: verbatimLines.join("\n"),
      buttons: buttons.map(({ text, value }) => ({ label: text.text, data: value })),
    };
  }

  function getChannelMessages(channel: string | undefined): FakeMessage[] {
    if (channel === USERS.owner.channel) return messages;
    if (channel === USERS.stranger.channel) return strangerMessages;
    return rejectViolation("channel_not_found", `${channel}`);
  }

  /** Slack limits each method separately. */
  function enforceRetryAfter(method: string): void {
    if (isWithinInterval(rateLimitTimes.get(method)))
      rejectViolation("ratelimited", `${method} ignored Retry-After`);
    if (fault !== "rate-limited") return;
    fault = undefined;
    rateLimitTimes.set(method, performance.now());
    throw new ApiError("ratelimited");
  }

  function callMethod(method: string, token: string | undefined, args: Arguments): object {
    if (!token) rejectViolation("not_authed", `${method} had no Authorization header`);
    if (fault === "revoked") throw new ApiError("token_revoked");
    if (token !== BOT_TOKEN && token !== APP_TOKEN) throw new ApiError("invalid_auth");
    if ((token === APP_TOKEN) !== (method === "apps.connections.open")) {
      rejectViolation("not_allowed_token_type", method);
    }
    const scope = { chat: "chat:write", users: "users:read", bots: "users:read" }[method.split(".")[0]!];
    if (scope && !installation.scopes.includes(scope)) throw new ApiError("missing_scope");
    const { channel = "" } = args;

    switch (method) {
      case "auth.test":
        return {
          team_id: TEAM_ID,
          enterprise_id: installation.enterpriseId,
          team: "Example",
          user: "plainsight",
          user_id: "U0BOT",
          bot_id: "B0BOT",
        };
      case "bots.info":
        if (args.bot !== "B0BOT") rejectViolation("bot_not_found", `${args.bot}`);
        return { bot: { id: "B0BOT", name: "Plainsight", app_id: installation.appId } };
      case "users.info": {
        const user = Object.values(USERS).find(({ id }) => id === args.user);
        if (!user) throw new ApiError("user_not_found");
        return { user: { id: user.id, team_id: TEAM_ID, name: user.name, is_bot: false } };
      }
      case "apps.connections.open": {
        const ticket = `/link/?ticket=${randomUUID()}`;
        tickets.add(ticket);
        return { url: `ws://${host}${ticket}` };
      }
      case "chat.postMessage": {
        enforceRetryAfter(method);
        const channelMessages = getChannelMessages(channel);
        for (const name of ["unfurl_links", "unfurl_media", "mrkdwn"]) {
          if (args[name] !== "false") violations.push(`${method} must set ${name} to false`);
        }
        const message = { id: createTimestamp(), ...parseContent(args) };
        if (isWithinInterval(lastPostTimes.get(channel))) {
          rejectViolation("ratelimited", `more than one post a second in ${channel}`);
        }
        lastPostTimes.set(channel, performance.now());
        channelMessages.push(message);
        // Slack also sends a bot its own messages.
        sendMessageEvent({ channel, user: "U0BOT", bot_id: "B0BOT", text: args.text, ts: message.id }, false);
        return { channel, ts: message.id };
      }
      case "chat.update": {
        enforceRetryAfter(method);
        const message = getChannelMessages(channel).find(({ id }) => id === args.ts);
        if (!message) throw new ApiError("message_not_found");
        Object.assign(message, parseContent(args));
        const edited = { type: "message", user: "U0BOT", bot_id: "B0BOT", text: args.text, ts: message.id };
        sendMessageEvent(
          { channel, subtype: "message_changed", message: edited, ts: createTimestamp() },
          false,
        );
        return { channel, ts: message.id };
      }
      case "chat.postEphemeral": {
        const { text } = parseContent(args);
        const isMember = Object.values(USERS).some(
          (user) => user.id === args.user && user.channel === channel,
        );
        if (!isMember) throw new ApiError("user_not_in_channel");
        notices.push(text);
        return { message_ts: createTimestamp() };
      }
      default:
        return rejectViolation("unknown_method", method);
    }
  }

  async function handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const args = Object.fromEntries(new URLSearchParams(await readText(request)));
    const method = request.url!.replace(/^\/api\//, "");
    response.setHeader("content-type", "application/json; charset=utf-8");
    response.setHeader("x-oauth-scopes", installation.scopes.join(","));
    try {
      if (
        request.method !== "POST" ||
        request.headers["content-type"] !== "application/x-www-form-urlencoded"
      ) {
        rejectViolation("invalid_post_type", method);
      }
      const token = request.headers.authorization?.match(/^Bearer (.+)$/)?.[1];
      response.end(JSON.stringify({ ok: true, ...callMethod(method, token, args) }));
    } catch (error) {
      if (!(error instanceof ApiError)) violations.push(`${method} threw ${error}`);
      const code = error instanceof ApiError ? error.message : "internal_error";
      if (code === "ratelimited") response.writeHead(429, { "retry-after": "1" });
      response.end(JSON.stringify({ ok: false, error: code }));
    }
  }

  function sendFrame(frame: Frame | null): void {
    const socket = activeSocket;
    if (!socket || socket.readyState !== socket.OPEN) {
      queuedFrames.push(frame);
      return;
    }
    const id = frame?.envelope_id;
    if (id) {
      const timer = setTimeout(
        () => violations.push(`Envelope ${id} was not acknowledged in 3 s`),
        ACK_TIMEOUT_MS,
      );
      ackTimers.set(id, { socket, timer });
    }
    socket.send(JSON.stringify(frame));
  }

  function sendEnvelope(type: string, payload: object): void {
    sendFrame({ type, envelope_id: randomUUID(), accepts_response_payload: false, payload });
  }

  function sendMessageEvent(fields: object, shouldQueue: boolean): void {
    if (!activeSocket && !shouldQueue) return;
    const event = { type: "message", channel_type: "im", team: getUserTeamId(), ...fields };
    const ids = {
      team_id: TEAM_ID,
      enterprise_id: installation.enterpriseId,
      api_app_id: APP_ID,
      event_id: `Ev${randomUUID()}`,
    };
    sendEnvelope("events_api", { type: "event_callback", ...ids, event });
  }

  function acceptSocket(socket: WebSocket): void {
    socket.on("error", (error) => violations.push(`WebSocket protocol error: ${error.message}`));
    socket.on("message", (data) => {
      const id = (parseJson(String(data)) as Frame | undefined)?.envelope_id;
      if (!ackTimers.has(id)) violations.push(`Frame acknowledges no pending envelope: ${data}`);
      clearTimeout(ackTimers.get(id)?.timer);
      ackTimers.delete(id);
    });
    socket.on("close", () => {
      if (activeSocket === socket) activeSocket = undefined;
      for (const entry of ackTimers.values()) if (entry.socket === socket) clearTimeout(entry.timer);
    });
    const connectionCount = socketServer.clients.size + (fault === "second-client" ? 1 : 0);
    if (connectionCount > 10) violations.push(`${connectionCount} connections exceed the limit of 10`);
    activeSocket = socket;
    sendFrame({ type: "hello", num_connections: connectionCount, connection_info: { app_id: APP_ID } });
    for (const frame of queuedFrames.splice(0)) sendFrame(frame);
  }

  /** The old socket stays open, and is counted, until the client closes it. */
  function recycleConnection(): void {
    activeSocket?.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
    activeSocket = undefined;
  }

  function destroyConnections(): void {
    activeSocket = undefined;
    for (const connection of connections) connection.destroy();
  }

  const socketServer = new WebSocketServer({ noServer: true });
  const server = createServer((request, response) => {
    handleRequest(request, response).catch(() => response.destroy());
  });
  // A keep-alive timeout could close a connection as the client reuses it.
  server.keepAliveTimeout = 0;
  server.on("connection", (connection) => {
    connections.add(connection);
    connection.on("close", () => connections.delete(connection));
    if (fault === "offline") connection.destroy();
  });
  server.on("upgrade", (request, connection, head) => {
    if (!tickets.delete(request.url!)) violations.push(`Unknown or reused socket URL: ${request.url}`);
    else if (fault !== "revoked") return socketServer.handleUpgrade(request, connection, head, acceptSocket);
    connection.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    env: { PLAINSIGHT_SLACK_API_URL: `http://${host}/api` },
    tokens: { "Bot token": BOT_TOKEN, "App token": APP_TOKEN },
    owner: { userId: `${TEAM_ID}:${USERS.owner.id}`, chatId: `${TEAM_ID}:${USERS.owner.channel}` },
    messages,
    violations,
    notices,
    installation,
    sendFrame,
    recycleConnection,
    getSocketCount: () => socketServer.clients.size,
    sendText(text, { from = "owner", replyTo } = {}) {
      const { id: user, channel } = USERS[from];
      const escapedText = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
      sendMessageEvent({ channel, user, text: escapedText, ts: createTimestamp(), thread_ts: replyTo }, true);
    },
    press(messageId, data, from: Sender = "owner") {
      const { channel } = USERS.owner;
      sendEnvelope("interactive", {
        type: "block_actions",
        api_app_id: APP_ID,
        team: { id: TEAM_ID, domain: "example" },
        user: { id: USERS[from].id, username: USERS[from].name, team_id: getUserTeamId() },
        enterprise: installation.enterpriseId ? { id: installation.enterpriseId } : null,
        channel: { id: channel, name: "directmessage" },
        container: { type: "message", message_ts: messageId, channel_id: channel, is_ephemeral: false },
        actions: [{ type: "button", action_id: data, value: data, action_ts: createTimestamp() }],
      });
    },
    setFault(nextFault) {
      const isCountChanged = (fault === "second-client") !== (nextFault === "second-client");
      fault = nextFault;
      if (fault === "offline") destroyConnections();
      else if (fault === "revoked") for (const socket of socketServer.clients) socket.terminate();
      // Only `hello` has the connection count. Slack itself would send none until the next reconnection.
      else if (isCountChanged) recycleConnection();
    },
    async close() {
      for (const { timer } of ackTimers.values()) clearTimeout(timer);
      const closed = once(server.close(), "close");
      destroyConnections();
      await closed;
    },
  };
}
