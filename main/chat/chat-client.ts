import { EventEmitter } from "node:events";
import { type UtilityProcess, utilityProcess } from "electron";
import type { ChatPlatformId } from "../../app/protocol/chat.ts";
import { getAssetPath } from "../assets.ts";
import { Backoff } from "./backoff.ts";
import {
  type ChatCall,
  type MainMessage,
  processMessageSchema,
  type SerializedChatError,
} from "./process/messages.ts";
import {
  type BotIdentity,
  type ChatCredentials,
  ChatError,
  type ChatPress,
  type ChatText,
} from "./process/platform.ts";

interface Events {
  ready: [BotIdentity];
  warning: [string | undefined];
  disconnected: [ChatError];
  /** Call `respond` once, with the notice for the presser. */
  press: [ChatPress, respond: (notice?: string) => void];
  text: [ChatText];
}

/** The only variables that the chat process inherits. */
const INHERITED_VARIABLE_PATTERN =
  /^(?:(?:https?|no)_proxy|(?:PLAINSIGHT_)?NODE_EXTRA_CA_CERTS|SystemRoot)$/i;

/** Runs one platform's client in a utility process, and restarts it if it exits. No error message holds a token. */
export class ChatClient extends EventEmitter<Events> {
  readonly #platform: ChatPlatformId;
  readonly #credentials: ChatCredentials;
  readonly #calls = new Map<number, PromiseWithResolvers<string>>();
  readonly #backoff = new Backoff();
  #process: UtilityProcess | undefined;
  #restartTimer: NodeJS.Timeout | undefined;
  #lastCallId = 0;

  constructor(platform: ChatPlatformId, credentials: ChatCredentials) {
    super();
    this.#platform = platform;
    this.#credentials = credentials;
  }

  start(): void {
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED_VARIABLE_PATTERN.test(name));
    const child = utilityProcess.fork(getAssetPath("chat/index.cjs"), [], {
      serviceName: "Plainsight chat",
      stdio: "ignore",
      env: { ...Object.fromEntries(inherited), NODE_USE_ENV_PROXY: "1" },
    });
    this.#process = child;
    child.on("message", (message) => child === this.#process && this.#handleMessage(child, message));
    child.on("exit", () => {
      if (child !== this.#process) return;
      const error = new ChatError("temporary", "The chat process stopped, and is being restarted.");
      this.#detachProcess(error);
      this.#restartTimer = setTimeout(() => this.start(), this.#backoff.getNextDelay());
      this.emit("disconnected", error);
    });
    const apiUrl = process.env[`PLAINSIGHT_${this.#platform.toUpperCase()}_API_URL`]?.replace(/\/+$/, "");
    const options = { ...this.#credentials, apiUrl: apiUrl || undefined };
    child.postMessage({ type: "start", platform: this.#platform, options } satisfies MainMessage);
  }

  stop(): void {
    const child = this.#process;
    clearTimeout(this.#restartTimer);
    this.#detachProcess(new ChatError("temporary", "The chat was stopped."));
    if (child && !child.kill()) child.once("spawn", () => child.kill());
  }

  /** Returns the message's id. Rejects with a `ChatError`. */
  executeCall(call: ChatCall): Promise<string> {
    if (!this.#process) return Promise.reject(new ChatError("temporary", "The chat process is not running."));
    const resolvers = Promise.withResolvers<string>();
    this.#calls.set(++this.#lastCallId, resolvers);
    this.#process.postMessage({ type: "call", callId: this.#lastCallId, call } satisfies MainMessage);
    return resolvers.promise;
  }

  #detachProcess(error: ChatError): void {
    this.#process = undefined;
    for (const { reject } of this.#calls.values()) reject(error);
    this.#calls.clear();
  }

  #handleMessage(child: UtilityProcess, value: unknown): void {
    const message = processMessageSchema.safeParse(value).data;
    if (message?.type === "ready") this.emit("ready", message.bot);
    else if (message?.type === "warning")
      this.emit("warning", message.message && this.#removeTokens(message.message));
    else if (message?.type === "disconnected") this.emit("disconnected", this.#toError(message.error));
    else if (message?.type === "text") this.emit("text", message.text);
    else if (message?.type === "press") {
      const { pressId, press } = message;
      this.emit("press", press, (notice) => {
        if (child === this.#process)
          child.postMessage({ type: "notice", pressId, notice } satisfies MainMessage);
      });
    } else if (message) {
      const call = this.#calls.get(message.callId);
      this.#calls.delete(message.callId);
      if (message.type === "result") call?.resolve(message.messageId);
      else call?.reject(this.#toError(message.error));
    }
  }

  #toError({ kind, message, retryAfterMs }: SerializedChatError): ChatError {
    return new ChatError(kind, this.#removeTokens(message), retryAfterMs);
  }

  #removeTokens(text: string): string {
    const { botToken, appToken = botToken } = this.#credentials;
    return text.replaceAll(botToken, "TOKEN").replaceAll(appToken, "TOKEN");
  }
}
