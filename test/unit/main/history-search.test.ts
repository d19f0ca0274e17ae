import { expect, test } from "vitest";
import { openCore } from "./fixture.ts";

const ROWS = [
  ["echo one", "storefront", "fix/cart_total", null, "denied", "user", "telegram", 0],
  ["echo two", "billing", "main", "Commands like make lint", "allowed", "rule", null, 0],
  ["echo three", null, null, null, "in-terminal", "caller", null, 1],
];

test.each([
  ["STOREFRONT", ["echo one"]],
  ["cart_total echo", ["echo one"]],
  ["cart%total", []],
  ["billing main", ["echo two"]],
  ["storefront main", []],
  ["make lint", ["echo two"]],
  ["Denied by you in Telegram", ["echo one"]],
  ["allowed by rule", ["echo two"]],
  ["remote terminal", ["echo three"]],
  ["rm", []],
])("a search for %s finds %j", async (search, expectedTexts) => {
  const { store, history } = openCore();
  const insertSql = `INSERT INTO history (arrivedAt, endedAt, kind, agent, folder, risk, text, repository, branch, rule,
    ending, "by", frontEnd, remote) VALUES (1, 1, 'shell', 'tester', '/srv/tree', 'none', ?, ?, ?, ?, ?, ?, ?, ?)`;
  for (const row of ROWS) store.write((database) => database.run(insertSql, ...row));
  const { entries } = await history.search({ search });
  expect(entries.map(({ text }) => text)).toEqual(expectedTexts);
});
