import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { ROOT } from "../e2e/harness.ts";
import { test } from "./user.ts";

const COMMAND = join(ROOT, "release", "linux-unpacked", "plainsight");

test.beforeEach(({ user }) => {
  user.env.PATH = "/usr/bin:/bin";
});

test("the command passes Node's variables on to an agent, and adds none", async ({ user }) => {
  const listVariables = async () => {
    const { stdout } = await user.exec([COMMAND, "acp", "--", "env"], "");
    return stdout
      .split("\n")
      .filter((line) => line.includes("NODE"))
      .toSorted();
  };
  expect(await listVariables()).toEqual([]);
  Object.assign(user.env, { NODE_OPTIONS: '--require "./a b.cjs"', NODE_EXTRA_CA_CERTS: "/ca.pem" });
  expect(await listVariables()).toEqual([
    "NODE_EXTRA_CA_CERTS=/ca.pem",
    'NODE_OPTIONS=--require "./a b.cjs"',
  ]);
});

test("the chat process trusts the CA file of NODE_EXTRA_CA_CERTS", async ({ user }) => {
  const options = "-x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", `req ${options} -keyout key.pem -out ca.pem`.split(" "), {
    cwd: user.home,
    stdio: "ignore",
  });
  const [key, cert] = ["key.pem", "ca.pem"].map((name) => readFileSync(join(user.home, name)));
  const paths: string[] = [];
  const server = createServer({ key, cert }, (request, response) => {
    paths.push(request.url);
    response.writeHead(503).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const dataDirectory = join(user.home, ".local", "share", "plainsight");
  mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
  const credentials = { storage: "file", value: JSON.stringify({ botToken: "1234567890:loopback-token" }) };
  const record = {
    version: 1,
    credentials,
    account: { userId: "1", chatId: "1", name: "ada" },
    unclosedCards: [],
  };
  writeFileSync(join(dataDirectory, "chat-telegram.json"), JSON.stringify(record));
  user.env.PLAINSIGHT_TELEGRAM_API_URL = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  user.env.NODE_EXTRA_CA_CERTS = "ca.pem";
  await user.exec([COMMAND]);
  await expect.poll(() => paths[0]).toMatch(/getMe$/);
  server.close();
});
