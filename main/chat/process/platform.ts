// The interface that each chat platform implements. It runs in the chat process.

export interface ChatButton {
  /** At most 60 UTF-16 code units. It may hold a caller's display text, and must be sent as plain text. */
  label: string;
  /** Unique within its message. At most 64 ASCII characters. */
  data: string;
}

export interface ChatMessage {
  /** The app's own wording, with no markup and no caller text. At most 100 characters. */
  title: string;
  /** Display text, already escaped and shortened as `CHAT_PLATFORMS` specifies. It must be shown verbatim. May be empty. */
  body: string;
  /** Like `title`. At most 250 characters. May be empty. */
  footer: string;
  /** The options of questions: at most 20. */
  options: ChatButton[];
  /** At most 2, to be placed below `options`. */
  actions: ChatButton[];
}

/** Every field is untrusted. `userId` is the platform's permanent id, including the workspace where it has one. */
export interface ChatSender {
  userId: string;
  chatId: string;
}

export interface ChatPress extends ChatSender {
  messageId: string;
  data: string;
}

/** A message that a person sent to the bot in a private chat. Those in groups, and those of bots, are not reported. */
export interface ChatText extends ChatSender {
  userName: string;
  text: string;
  /** The message that it replies to. */
  repliedMessageId?: string;
}

/** `temporary` is retried. `unauthorized` needs a new token. `rejected`: this one call can never succeed. */
export type ChatErrorKind = "temporary" | "unauthorized" | "rejected";

export class ChatError extends Error {
  readonly kind: ChatErrorKind;
  readonly retryAfterMs: number | undefined;

  /** `message` is one sentence for the user that names the cause. */
  constructor(kind: ChatErrorKind, message: string, retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

export interface BotIdentity {
  name: string;
  /** Digits only. Discord's application id, from which the address that installs the bot is built. */
  applicationId?: string;
}

export interface ChatListener {
  /** Call each time that the platform starts or resumes delivering events. */
  onReady: (bot: BotIdentity) => void;
  /** Reports a condition that does not end `receiveEvents`, or with undefined that it is over. */
  onWarning: (message: string | undefined) => void;
  /** Resolves, possibly after seconds, to the app's own wording for the presser, if there is any. It never rejects. */
  onPress: (press: ChatPress) => Promise<string | undefined>;
  onText: (text: ChatText) => void;
}

export interface ChatCredentials {
  botToken: string;
  /** Slack's app-level token. */
  appToken?: string;
}

export interface ChatPlatformOptions extends ChatCredentials {
  /** Replaces the platform's API server. It has no trailing slash. */
  apiUrl?: string;
}

/** Each method rejects with a `ChatError`, promptly and without retrying: the caller paces, and retries with back-off. */
export interface ChatPlatform {
  /** Connects and reports events until the connection is lost. It never resolves, and may be called again after it rejects. */
  receiveEvents(listener: ChatListener): Promise<never>;
  /** Returns the message's id. `nonce` is the same for each retry of one message: at most 25 ASCII characters. */
  postMessage(chatId: string, message: ChatMessage, nonce: string): Promise<string>;
  editMessage(chatId: string, messageId: string, message: ChatMessage): Promise<void>;
}
