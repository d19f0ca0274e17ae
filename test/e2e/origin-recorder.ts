import { once } from "node:events";
import { createServer } from "node:http";
import { buildHookCommand } from "../../app/agents/hook-command.ts";
import { readProcessOrigin } from "../../main/server/process-origin.ts";
import { type AgentProcess, identifyAgentProcess } from "../../main/terminal/agent-process.ts";

/** Listens on `socket` in place of the app, and identifies the sender of each `notify` hook as the app does. */
export async function startOriginRecorder(socket: string) {
  const agentProcesses: (AgentProcess | undefined)[] = [];
  const server = createServer((request, response) => {
    const origin = readProcessOrigin(request.headers);
    agentProcesses.push(origin && identifyAgentProcess(origin));
    request.resume().on("end", () => response.end());
  });
  await once(server.listen(socket), "listening");
  const hook = buildHookCommand({ socket, route: "test", mode: "notify" }, []);
  return { hook, agentProcesses, close: () => server.close().closeAllConnections() };
}
