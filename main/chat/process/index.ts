// The entry of a chat process. It serves one platform, gets only display text, and decides nothing.
import type { ChatPlatformId } from "../../../app/protocol/chat.ts";
import { waitForDelay } from "../../support/delay.ts";
import { Backoff } from "../backoff.ts";
import { trustExtraCertificates } from "./certificates.ts";
import type { ChatCall, MainMessage, ProcessMessage, SerializedChatError } from "./messages.ts";
import { ChatError, type ChatListener, type ChatPlatform, type ChatPlatformOptions } from "./platform.ts";

const LOADERS: Record<
  ChatPlatformId,
  () => Promise<{ createPlatform: (options: ChatPlatformOptions) => ChatPlatform }>
> = {
  telegram: () => import("./telegram.ts"),
  slack: () => import("./slack.ts"),
  discord: () => import("./discord.ts"),
};

const noticeResolvers = new Map<number, (notice: string | undefined) => void>();
let lastPressId = 0;
let platform: Promise<ChatPlatform>;

function sendMessage(message: ProcessMessage): void {
  process.parentPort.postMessage(message);
}

function serializeError(error: unknown): SerializedChatError {
  if (!(error instanceof ChatError))
    return { kind: "temporary", message: `Plainsight failed: ${String(error)}` };
  return { kind: error.kind, message: error.message, retryAfterMs: error.retryAfterMs };
}

const listener: ChatListener = {
  onReady: (bot) => sendMessage({ type: "ready", bot }),
  onWarning: (message) => sendMessage({ type: "warning", message }),
  onText: (text) => sendMessage({ type: "text", text }),
  onPress: (press) =>
    new Promise((resolve) => {
      noticeResolvers.set(++lastPressId, resolve);
      sendMessage({ type: "press", pressId: lastPressId, press });
    }),
};

async function receiveEvents(): Promise<void> {
  const backoff = new Backoff();
  for (;;) {
    const error = await platform.then((loaded) => loaded.receiveEvents(listener)).catch(serializeError);
    sendMessage({ type: "disconnected", error });
    if (error.kind === "unauthorized") return;
    await waitForDelay(backoff.getNextDelay(error.retryAfterMs));
  }
}

async function executeCall(call: ChatCall): Promise<string> {
  const loaded = await platform;
  if (call.method === "post") return loaded.postMessage(call.chatId, call.message, call.nonce);
  await loaded.editMessage(call.chatId, call.messageId, call.message);
  return call.messageId;
}

process.parentPort.on("message", ({ data: message }: { data: MainMessage }) => {
  if (message.type === "start") {
    platform = LOADERS[message.platform]().then(({ createPlatform }) => {
      trustExtraCertificates();
      return createPlatform(message.options);
    });
    void receiveEvents();
  } else if (message.type === "call") {
    const { callId } = message;
    executeCall(message.call).then(
      (messageId) => sendMessage({ type: "result", callId, messageId }),
      (error: unknown) => sendMessage({ type: "failure", callId, error: serializeError(error) }),
    );
  } else {
    noticeResolvers.get(message.pressId)?.(message.notice);
    noticeResolvers.delete(message.pressId);
  }
});
