export type Sender = "owner" | "stranger";

/** A message that the bot posted, as of its last edit. */
export interface FakeMessage {
  id: string;
  /** All of its visible text, without that of its buttons. */
  text: string;
  /** The part of `text` that the platform shows verbatim. */
  verbatimText: string;
  buttons: { label: string; data: string }[];
}

/**
 * `offline` drops every connection, open or new. `rate-limited` answers the next post or edit with a 429 for one
 * second, and then ends. `revoked` refuses the tokens. `second-client` acts as if another program used the same bot.
 */
export type Fault = "offline" | "rate-limited" | "revoked" | "second-client";

/** A strict loopback server for one platform's real client library. */
export interface FakeChat {
  /** The variable that points the app at it. */
  env: Record<string, string>;
  /** By the label of its field on the Settings page. */
  tokens: Record<string, string>;
  /** The ids by which the app knows the owner. */
  owner: { userId: string; chatId: string };
  /** The owner's private chat with the bot, oldest first. */
  messages: FakeMessage[];
  /** Each breach of the platform's documented schemas, limits and deadlines, and each way to a mention or a preview. */
  violations: string[];
  /** Sends `text` in the sender's private chat. The owner's name is `ada`. */
  sendText(text: string, options?: { from?: Sender; replyTo?: string }): void;
  /** Presses a button with `data` on a message in the owner's chat, whether or not the message has such a button. */
  press(messageId: string, data: string, from?: Sender): void;
  setFault(fault: Fault | undefined): void;
  /** Ends the bot's connection as the platform routinely does. */
  recycleConnection(): void;
  close(): Promise<void>;
}
