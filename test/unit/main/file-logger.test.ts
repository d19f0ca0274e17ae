import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FileLogger, MAX_LOG_BYTES } from "../../../main/support/file-logger.ts";
import { redactError } from "../../../main/support/logger.ts";
import { createTemporaryDirectory } from "./fixture.ts";

test("an entry is one line, with secrets masked and control characters escaped", async () => {
  const path = join(createTemporaryDirectory(), "plainsight.log");
  const logger = new FileLogger(path);
  logger
    .createScope("server")
    .error(redactError(new Error("%c {y}\nforged\r\u2028\x1b TOKEN=demo0000fake1111")));
  await logger.flushEntries();
  const content = readFileSync(path, "utf8");
  expect(content).toMatch(/^\S+ error \[server] Error: %c \{y}\\nforged.*\n$/);
  expect(content).not.toMatch(/demo0000fake1111|\x1b/);
});

test("the log rotates at the size limit, and both files have mode 0600", async () => {
  const directory = createTemporaryDirectory();
  const path = join(directory, "plainsight.log");
  writeFileSync(path, "", { mode: 0o644 });
  const logger = new FileLogger(path);
  for (let count = 0; count < 900; count++) logger.createScope("hooks").warn("word ".repeat(1000));
  await logger.flushEntries();
  expect(readdirSync(directory).sort()).toEqual(["plainsight.log", "plainsight.old.log"]);
  for (const name of readdirSync(directory)) {
    const { mode, size } = statSync(join(directory, name));
    expect(mode & 0o777).toBe(0o600);
    expect(size).toBeLessThan(MAX_LOG_BYTES + 16_384);
  }
});
