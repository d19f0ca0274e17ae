import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readChatRecord } from "../../../main/chat/chat-record.ts";

test("a record with a BOM and CRLF is read, and a truncated one is not", () => {
  const directory = mkdtempSync(join(tmpdir(), "plainsight-chat-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = join(directory, "chat-telegram.json");
  const record = {
    version: 1,
    credentials: { storage: "file", value: "{}" },
    account: { userId: "1", chatId: "1", name: "ada" },
    unclosedCards: [],
  };
  const json = JSON.stringify(record, null, 2).replaceAll("\n", "\r\n");
  writeFileSync(path, `\ufeff${json}`);
  expect(readChatRecord(path)).toEqual(record);
  writeFileSync(path, json.slice(0, -5));
  expect(readChatRecord(path)).toBeUndefined();
});
