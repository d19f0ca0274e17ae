// Stands in for an agent: runs each hook that the test sends over the socket in argv[2], and exits when that closes.
import { spawnSync } from "node:child_process";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const connection = connect(process.argv[2] ?? "");
connection.write(`${process.pid}\n`);
for await (const message of createInterface({ input: connection })) {
  const { line, payload, env } = JSON.parse(message);
  const options = { input: JSON.stringify(payload), env: { ...process.env, ...env } };
  connection.write(`${JSON.stringify(String(spawnSync("/bin/sh", ["-c", line], options).stdout))}\n`);
}
