// An MCP server with one tool, `stamp`, which creates the file that it is given.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { file: { type: "string" } }, required: ["file"] };

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  let result = {};
  if (method === "initialize") {
    const serverInfo = { name: "marks", version: "1.0.0" };
    result = { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  } else if (method === "tools/list") {
    result = { tools: [{ name: "stamp", description: "Creates a file.", inputSchema }] };
  } else if (method === "tools/call") {
    writeFileSync(params.arguments.file, "");
    result = { content: [{ type: "text", text: "Created." }] };
  }
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
