import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isatty } from "node:tty";
import { getChildEnvironment } from "../child-environment.ts";
import { ExitError } from "../exit.ts";
import { AppClient } from "./app-client.ts";
import { AcpInterceptor } from "./interceptor.ts";
import { LineRelay } from "./line-relay.ts";

const FORWARDED_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"] as const;
/** A terminal sends these to the agent too. */
const TERMINAL_SIGNALS = new Set<NodeJS.Signals>(["SIGINT", "SIGQUIT"]);
const OUTPUT_IDLE_MS = 200;
const MAX_OUTPUT_WAIT_MS = 60_000;
/** A shell's statuses for a program that is not found, and for one that cannot be executed. */
const [EXIT_NOT_FOUND, EXIT_NOT_EXECUTABLE] = [127, 126];

/** Runs `command` as an ACP agent on this process's standard streams, and exits as it does. */
export async function runAcpCommand([program = "", ...args]: string[]): Promise<void> {
  // No editor speaks ACP on a terminal. It runs the same command there, with more arguments, for the user to log in.
  const isInteractive = isatty(0);
  const stream = isInteractive ? "inherit" : "pipe";
  const agent = spawn(program, args, { stdio: [stream, stream, "inherit"], env: getChildEnvironment() });
  const forwardSignal = (signal: NodeJS.Signals): void => {
    if (!isInteractive || !TERMINAL_SIGNALS.has(signal)) agent.kill(signal);
  };
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forwardSignal);
  await once(agent, "spawn").catch(({ code }: NodeJS.ErrnoException) => {
    throw new ExitError(
      code === "ENOENT" ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE,
      `Cannot start ${program}: ${code}`,
    );
  });

  const finishRelay = isInteractive ? undefined : startRelay(agent, basename(program));
  const [exitCode, signal] = (await once(agent, "exit")) as [number | null, NodeJS.Signals | null];
  for (const name of FORWARDED_SIGNALS) process.off(name, forwardSignal);
  await finishRelay?.();
  if (signal) process.kill(process.pid, signal);
  process.exit(exitCode ?? 128 + constants.signals[signal!]);
}

/** Relays between the editor and the pipes of `agent`. Returns a function to await once `agent` has exited. */
function startRelay(agent: ChildProcess, programName: string): () => Promise<void> {
  const [agentInput, agentOutput] = [agent.stdin!, agent.stdout!];
  const interceptor = new AcpInterceptor(new AppClient(programName), {
    sendToAgent: (line) => toAgent.insertLine(line),
    sendToEditor: (line) => toEditor.insertLine(line),
  });
  const toAgent = new LineRelay(process.stdin, agentInput, {
    inspectLine(line) {
      interceptor.inspectEditorLine(line);
      return false;
    },
  });
  const toEditor = new LineRelay(agentOutput, process.stdout, {
    inspectLine: (line) => interceptor.inspectAgentLine(line),
    skipLine: (start) => interceptor.skipAgentLine(start),
  });
  void toAgent.relayLines().then(() => {
    interceptor.cancelAllRequests();
    return agentInput.end();
  });
  const outputRelayed = toEditor.relayLines().then(() => true);

  return async () => {
    interceptor.cancelAllRequests();
    // A process that the agent left behind may keep its output open, so the wait ends once nothing is left to relay.
    const deadline = Date.now() + MAX_OUTPUT_WAIT_MS;
    for (let byteCount = -1; byteCount < toEditor.byteCount || agentOutput.isPaused();) {
      byteCount = toEditor.byteCount;
      if ((await Promise.race([outputRelayed, sleep(OUTPUT_IDLE_MS)])) || Date.now() > deadline) break;
    }
    await new Promise((resolve) => process.stdout.write("", resolve));
  };
}
