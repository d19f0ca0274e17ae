// The messages between the main process and a chat process.
import * as z from "zod/mini";
import type { ChatPlatformId } from "../../../app/protocol/chat.ts";
import type { ChatMessage, ChatPlatformOptions } from "./platform.ts";

export type ChatCall =
  | { method: "post"; chatId: string; message: ChatMessage; nonce: string }
  | { method: "edit"; chatId: string; message: ChatMessage; messageId: string };

export type MainMessage =
  | { type: "start"; platform: ChatPlatformId; options: ChatPlatformOptions }
  | { type: "call"; callId: number; call: ChatCall }
  | { type: "notice"; pressId: number; notice: string | undefined };

const id = z.string().check(z.maxLength(200));
const errorSchema = z.object({
  kind: z.enum(["temporary", "unauthorized", "rejected"]),
  message: z.string(),
  retryAfterMs: z.optional(z.number()),
});

/** The chat process parses what strangers send, so the main process validates its messages. */
export const processMessageSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("ready"),
    bot: z.object({ name: z.string(), applicationId: z.optional(z.string().check(z.regex(/^\d{1,30}$/))) }),
  }),
  z.object({ type: z.literal("warning"), message: z.optional(z.string()) }),
  z.object({ type: z.literal("disconnected"), error: errorSchema }),
  z.object({ type: z.literal("result"), callId: z.int(), messageId: id }),
  z.object({ type: z.literal("failure"), callId: z.int(), error: errorSchema }),
  z.object({
    type: z.literal("press"),
    pressId: z.int(),
    press: z.object({ userId: id, chatId: id, messageId: id, data: id }),
  }),
  z.object({
    type: z.literal("text"),
    text: z.object({
      userId: id,
      chatId: id,
      userName: z.string(),
      text: z.string(),
      repliedMessageId: z.optional(id),
    }),
  }),
]);

export type ProcessMessage = z.infer<typeof processMessageSchema>;
export type SerializedChatError = z.infer<typeof errorSchema>;
