import { readFileSync, rmSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { tryParseJson, tryRead } from "../../app/text/errors.ts";

const chatRecordSchema = z.object({
  version: z.literal(1),
  credentials: z.object({ storage: z.enum(["keyring", "file"]), value: z.string() }),
  /** `name` is display text. Only the ids are compared. */
  account: z.object({ userId: z.string(), chatId: z.string(), name: z.string() }),
  unclosedCards: z.array(z.object({ messageId: z.string(), title: z.string(), body: z.string() })),
});

/** What is kept of one paired chat. */
export type ChatRecord = z.infer<typeof chatRecordSchema>;

/** Returns undefined if the file cannot be read or parsed. The parser's error is dropped, since it may quote a token. */
export function readChatRecord(path: string): ChatRecord | undefined {
  const text = tryRead(() => readFileSync(path, "utf8")) ?? "";
  return chatRecordSchema.safeParse(tryParseJson(text.replace(/^\ufeff/, ""))).data;
}

export function writeChatRecord(path: string, record: ChatRecord): void {
  writeFileAtomic.sync(path, `${JSON.stringify(record)}\n`, { mode: 0o600 });
}

export function deleteChatRecord(path: string): void {
  rmSync(path, { force: true });
}
