import type { Update } from "grammy/types";
import { Api, GrammyError, HttpError } from "grammy/web";
import { waitForDelay } from "../../support/delay.ts";
import {
  ChatError,
  type ChatListener,
  type ChatMessage,
  type ChatPlatform,
  type ChatPlatformOptions,
} from "./platform.ts";

type MessageOptions = Required<
  Pick<
    NonNullable<Parameters<Api["editMessageText"]>[3]>,
    "entities" | "link_preview_options" | "reply_markup"
  >
>;

const POLL_TIMEOUT_SECONDS = 25;
const CALL_TIMEOUT_SECONDS = 15;
/** Limits the polling of a server that answers at once. */
const MIN_POLL_INTERVAL_MS = 200;
/** Two pollers displace each other in turn, so a conflict is reported until this much time has passed without one. */
const CONFLICT_TIMEOUT_MS = 90_000;
const CONFLICT_MESSAGE =
  "Another program is polling this bot, or it has a webhook. Give Plainsight a bot of its own.";

export function createPlatform({ botToken, apiUrl }: ChatPlatformOptions): ChatPlatform {
  const createApi = (timeoutSeconds: number): Api =>
    new Api(botToken, { timeoutSeconds, ...(apiUrl && { apiRoot: apiUrl }) });
  const api = createApi(CALL_TIMEOUT_SECONDS);
  const pollingApi = createApi(POLL_TIMEOUT_SECONDS + CALL_TIMEOUT_SECONDS);
  let offset = 0;
  let lastConflictAt = 0;

  async function pollUpdates(listener: ChatListener): Promise<never> {
    const { username } = await api.getMe();
    // The first poll returns at once, which shows that no webhook is in the way.
    for (let timeout = 0; ; timeout = POLL_TIMEOUT_SECONDS) {
      const startedAt = Date.now();
      const updates = await pollingApi.getUpdates({
        offset,
        timeout,
        allowed_updates: ["message", "callback_query"],
      });
      listener.onWarning(Date.now() - lastConflictAt < CONFLICT_TIMEOUT_MS ? CONFLICT_MESSAGE : undefined);
      if (timeout === 0) listener.onReady({ name: `@${username}` });
      for (const update of updates) {
        offset = update.update_id + 1;
        reportUpdate(api, update, listener);
      }
      if (updates.length === 0) await waitForDelay(MIN_POLL_INTERVAL_MS - (Date.now() - startedAt));
    }
  }

  return {
    receiveEvents: (listener) =>
      pollUpdates(listener).catch((error: unknown) => {
        if (error instanceof GrammyError && error.error_code === 409) lastConflictAt = Date.now();
        return throwChatError(error);
      }),
    async postMessage(chatId, message) {
      const sent = await api.sendMessage(Number(chatId), ...formatMessage(message)).catch(throwChatError);
      return String(sent.message_id);
    },
    async editMessage(chatId, messageId, message) {
      await api
        .editMessageText(Number(chatId), Number(messageId), ...formatMessage(message))
        .catch(throwChatError);
    },
  };
}

function reportUpdate(api: Api, { message, callback_query: query }: Update, listener: ChatListener): void {
  if (query?.message && query.data) {
    const { chat, message_id: messageId } = query.message;
    const sender = { userId: String(query.from.id), chatId: String(chat.id) };
    // The button spins until this call. A failure only loses the notice.
    listener
      .onPress({ ...sender, messageId: String(messageId), data: query.data })
      .then((text) => api.answerCallbackQuery(query.id, { text }))
      .catch(() => {});
  }
  if (message?.chat.type !== "private" || !message.from || message.from.is_bot || !message.text) return;
  const { id, username, first_name: firstName } = message.from;
  listener.onText({
    userId: String(id),
    chatId: String(message.chat.id),
    userName: username ? `@${username}` : firstName,
    text: message.text,
    repliedMessageId: message.reply_to_message?.message_id.toString(),
  });
}

/** With entities and no `parse_mode`, Telegram interprets nothing in the text. Offsets are in UTF-16 code units. */
function formatMessage({ title, body, footer, options, actions }: ChatMessage): [string, MessageOptions] {
  const entities: MessageOptions["entities"] = [{ type: "bold", offset: 0, length: title.length }];
  if (body) entities.push({ type: "pre", offset: title.length + 1, length: body.length });
  const rows = [...options, ...actions].map(({ label, data }) => [{ text: label, callback_data: data }]);
  return [
    [title, body, footer].filter(Boolean).join("\n"),
    { entities, link_preview_options: { is_disabled: true }, reply_markup: { inline_keyboard: rows } },
  ];
}

/** The library's network errors are not quoted, since they may hold the URL, which holds the token. */
function throwChatError(error: unknown): never {
  if (error instanceof HttpError)
    throw new ChatError("temporary", "The network or Telegram cannot be reached.");
  if (!(error instanceof GrammyError)) throw error;
  const { error_code: status, description, parameters } = error;
  if (status === 401 || status === 404)
    throw new ChatError("unauthorized", "The bot token is wrong or has been revoked.");
  if (status === 409) throw new ChatError("temporary", CONFLICT_MESSAGE);
  if (status === 429)
    throw new ChatError(
      "temporary",
      "Its rate limit was reached (429).",
      1000 * (parameters.retry_after ?? 1),
    );
  throw new ChatError(status === 400 ? "rejected" : "temporary", `It answered ${status}: ${description}`);
}
