import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import * as z from "zod";
import type { FakeChat, FakeMessage, Fault } from "./fake-chat.ts";

const TOKEN = "1234567890:loopback-token";
const USERS = {
  owner: { id: 5_000_000_001, is_bot: false, first_name: "Ada", username: "ada" },
  stranger: { id: 5_000_000_002, is_bot: false, first_name: "Ada", username: "not_ada" },
};
const MIN_CALL_INTERVAL_MS = 900;

const buttonSchema = z.strictObject({
  text: z.string().min(1),
  callback_data: z.string().refine((data) => data !== "" && Buffer.byteLength(data) <= 64),
});
const messageShape = {
  chat_id: z.literal(USERS.owner.id),
  text: z.string().min(1).max(4096),
  entities: z.array(
    z.strictObject({ type: z.enum(["bold", "pre"]), offset: z.int().min(0), length: z.int().min(1) }),
  ),
  link_preview_options: z.strictObject({ is_disabled: z.literal(true) }),
  reply_markup: z.strictObject({ inline_keyboard: z.array(z.array(buttonSchema).min(1).max(8)).max(100) }),
};
/** Strict, so that `parse_mode` is refused. */
const SCHEMAS = {
  getMe: z.strictObject({}),
  getUpdates: z.strictObject({
    offset: z.int(),
    timeout: z.int().min(0).max(50),
    allowed_updates: z.array(z.string()),
  }),
  sendMessage: z.strictObject(messageShape),
  editMessageText: z.strictObject({ ...messageShape, message_id: z.int() }),
  answerCallbackQuery: z.strictObject({
    callback_query_id: z.string(),
    text: z.string().max(200).optional(),
  }),
};

function sendResult(response: ServerResponse, result: unknown) {
  response.end(JSON.stringify({ ok: true, result }));
}

function sendError(response: ServerResponse, status: number, description: string, parameters?: object) {
  response.writeHead(status).end(JSON.stringify({ ok: false, error_code: status, description, parameters }));
}

export async function startFakeTelegram(): Promise<FakeChat> {
  const messages: FakeMessage[] = [];
  const violations: string[] = [];
  let updates = [];
  let lastId = 100;
  let fault: Fault | undefined;
  let openPoll: ServerResponse | undefined;
  let nextCallAt = 0;

  const flushPoll = () => {
    if (openPoll) sendResult(openPoll, updates);
    openPoll = undefined;
  };
  const addUpdate = (update: object) => {
    updates.push({ update_id: ++lastId, ...update });
    flushPoll();
  };
  const saveMessage = (
    response: ServerResponse,
    { message_id: id, text, entities, reply_markup: markup },
  ) => {
    if (Date.now() < nextCallAt) violations.push("A call came before its rate limit had passed.");
    nextCallAt = Date.now() + MIN_CALL_INTERVAL_MS;
    if (fault === "rate-limited") {
      fault = undefined;
      return sendError(response, 429, "Too Many Requests: retry after 1", { retry_after: 1 });
    }
    if (entities.some(({ offset, length }) => offset + length > text.length))
      violations.push("An entity exceeds its text.");
    const { offset = 0, length = 0 } = entities.find(({ type }) => type === "pre") ?? {};
    if (/[@#]\w|:\/\/|\w\.\w\w/.test(text.slice(0, offset) + text.slice(offset + length)))
      violations.push("Text outside the verbatim block would become a link or a mention.");
    const message =
      id === undefined ? { id: String(++lastId) } : messages.find((other) => other.id === String(id));
    if (!message) return sendError(response, 400, "Bad Request: message to edit not found");
    const buttons = markup.inline_keyboard
      .flat()
      .map(({ text: label, callback_data: data }) => ({ label, data }));
    Object.assign(message, { text, verbatimText: text.slice(offset, offset + length), buttons });
    if (id === undefined) messages.push(message);
    sendResult(response, { message_id: Number(message.id) });
  };

  const server = createServer(async (request, response) => {
    const payload = await json(request).catch(() => ({}));
    const [, token, method] = /^\/bot([^/]*)\/(\w+)$/.exec(request.url) ?? [];
    if (fault === "offline") return void request.socket.destroy();
    if (token !== TOKEN || fault === "revoked") return sendError(response, 401, "Unauthorized");
    const { error } = SCHEMAS[method].safeParse(payload);
    if (error) {
      violations.push(`${method}: ${z.prettifyError(error)}`);
      return sendError(response, 400, "Bad Request");
    }
    if (method === "getMe") return sendResult(response, { id: 1, is_bot: true, username: "approvals_bot" });
    if (method === "answerCallbackQuery") return sendResult(response, true);
    if (method !== "getUpdates") return saveMessage(response, payload);
    if (fault === "second-client")
      return sendError(response, 409, "Conflict: terminated by other getUpdates request");
    updates = updates.filter(({ update_id: id }) => id >= payload.offset);
    openPoll = response;
    response.on("close", () => openPoll === response && (openPoll = undefined));
    if (updates.length > 0 || payload.timeout === 0) flushPoll();
    else setTimeout(() => openPoll === response && flushPoll(), 1000 * payload.timeout).unref();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    env: { PLAINSIGHT_TELEGRAM_API_URL: `http://127.0.0.1:${server.address().port}` },
    tokens: { "Bot token": TOKEN },
    owner: { userId: String(USERS.owner.id), chatId: String(USERS.owner.id) },
    messages,
    violations,
    sendText(text, { from = "owner", replyTo } = {}) {
      const chat = { id: USERS[from].id, type: "private" };
      const repliedMessage = replyTo && { message_id: Number(replyTo), chat };
      addUpdate({
        message: { message_id: ++lastId, from: USERS[from], chat, text, reply_to_message: repliedMessage },
      });
    },
    press(messageId, data, from = "owner") {
      const message = { message_id: Number(messageId), chat: { id: USERS.owner.id, type: "private" } };
      addUpdate({ callback_query: { id: String(++lastId), from: USERS[from], message, data } });
    },
    setFault(nextFault) {
      fault = nextFault;
      if (fault === "offline") server.closeAllConnections();
      else if (fault !== "rate-limited") flushPoll();
    },
    recycleConnection: () => server.closeAllConnections(),
    async close() {
      server.close().closeAllConnections();
    },
  };
}
