import { createInterface } from "node:readline";
import { type ConnectChoices, WATCH_OPTION } from "../../agents/agent-manifest.ts";
import { applyPlan, planConnect, planDisconnect, renderRemoteSettings } from "../../agents/connection.ts";
import { describeAgent } from "../../agents/status.ts";
import type { AgentStatus, ConnectionPlan } from "../../agents/types.ts";
import { getCliCommand } from "../../platform/installation.ts";
import { getClientSocketPath } from "../../platform/locations.ts";
import { isRunning } from "../client.ts";
import { writeOutput } from "../output.ts";
import { printChange } from "./print-change.ts";
import { printList } from "./layout.ts";

const OPT_OUT_HINT = "`--watch` is the default. Add `--no-watch` to connect without it.";

interface ConnectOptions extends Partial<ConnectChoices> {
  yes?: boolean;
  print?: string;
}

export async function runConnectCommand(
  id: string,
  { yes, print: socket, ...choices }: ConnectOptions,
): Promise<void> {
  const agent = describeAgent(id);
  if (socket !== undefined) return printSettings(agent, socket, choices);
  const plan = planConnect(id, { choices, cli: getCliCommand() });
  if (plan.changes.length === 0) console.log(`${agent.name} is already connected.`);
  else if (
    await confirmAndApplyPlan(plan, `Connect ${agent.name}?`, yes, describeDefaultWatch(agent, choices))
  )
    console.log(`${agent.name} is connected.`);
  else return;

  printList("What is left to do", [
    ...((await isRunning(getClientSocketPath())) ? [] : ["Start the app with `plainsight`."]),
    ...plan.nextSteps,
    "Check the connection with `plainsight doctor`.",
  ]);
  printList("What Plainsight will not see", plan.limits);
  printOptionHints(describeAgent(id));
}

export async function runDisconnectCommand(id: string, { yes }: ConnectOptions): Promise<void> {
  const { name } = describeAgent(id);
  const plan = planDisconnect(id);
  if (plan.changes.length === 0) console.log(`${name} is not connected.`);
  else if (await confirmAndApplyPlan(plan, `Disconnect ${name}?`, yes))
    console.log(`${name} is disconnected. Restart any session of it that is open.`);
}

/** File names go to standard error, so that one file's settings can be piped. */
function printSettings(
  { id, name, options }: AgentStatus,
  socket: string,
  choices: Partial<ConnectChoices>,
): void {
  if (process.platform === "win32")
    throw new Error("--print is for a forwarded socket, which Windows does not have.");
  if (!/^\/\P{C}+$/u.test(socket))
    throw new Error("--print needs the socket's absolute path on the other machine.");
  for (const { file, text } of renderRemoteSettings(id, socket, choices)) {
    console.error(`${file}, in the settings directory of ${name}:`);
    writeOutput(text);
  }
  if (options.length > 0 && choices.watch === undefined)
    console.error(`${WATCH_OPTION.summaries.enabled} ${OPT_OUT_HINT}`);
}

/** Returns how to decline watching, if this change turns it on without being asked to. */
function describeDefaultWatch(
  { isWatched, options }: AgentStatus,
  choices: Partial<ConnectChoices>,
): string[] {
  const isDefault = options.some(({ name, isEnabled }) => name === "watch" && isEnabled);
  return isDefault && !isWatched && choices.watch === undefined ? [OPT_OUT_HINT] : [];
}

function printOptionHints({ id, options }: AgentStatus): void {
  for (const { name, label, isEnabled } of options) {
    const command = `plainsight connect ${id} --${isEnabled ? "no-" : ""}${name}`;
    printList(`An option, now ${isEnabled ? "on" : "off"}`, [
      `${label}. Turn it ${isEnabled ? "off" : "on"} with \`${command}\`.`,
    ]);
  }
}

/** The summary follows the diff, which would otherwise scroll it off the screen before `question` is asked. */
async function confirmAndApplyPlan(
  plan: ConnectionPlan,
  question: string,
  yes = false,
  hints: string[] = [],
): Promise<boolean> {
  plan.changes.forEach(printChange);
  printList("What this change does", [...plan.summary, ...hints]);
  console.log();
  if (yes || (await askConfirmation(question))) {
    applyPlan(plan);
    return true;
  }
  console.log("Nothing was changed.");
  process.exitCode = 1;
  return false;
}

async function askConfirmation(question: string): Promise<boolean> {
  process.stdout.write(`${question} [y/N] `);
  for await (const answer of createInterface({ input: process.stdin })) {
    if (!process.stdin.isTTY) console.log();
    process.stdin.destroy();
    return /^y(es)?$/i.test(answer.trim());
  }
  console.log();
  throw new Error("Nobody answered, so nothing was changed. Add --yes to make the change without asking.");
}
