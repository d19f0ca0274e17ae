import { createInterface } from "node:readline";
import { applyPlan, planConnect, planDisconnect, renderRemoteSettings } from "../../agents/connection.ts";
import { requireAgent } from "../../agents/registry.ts";
import { describeAgent, listInstalledHooks } from "../../agents/status.ts";
import type { AgentStatus, ConnectionPlan } from "../../agents/types.ts";
import { getCliCommand } from "../../platform/installation.ts";
import { getClientSocketPath } from "../../platform/locations.ts";
import { isRunning } from "../client.ts";
import { writeOutput } from "../output.ts";
import { printChange } from "./print-change.ts";
import { printList } from "./layout.ts";

/** Commander also sets a boolean for each `connectOption` flag that is given. */
interface ConnectOptions {
  yes?: boolean;
  print?: string;
}

export async function runConnectCommand(
  id: string,
  { yes, print: socket, ...flags }: ConnectOptions,
): Promise<void> {
  const agent = describeAgent(id);
  const choice = getOptionValue(agent, flags);
  if (socket !== undefined) return printSettings(agent, socket, choice);
  const plan = planConnect(id, { choice, cli: getCliCommand() });
  if (plan.changes.length === 0) console.log(`${agent.name} is already connected.`);
  else if (
    await confirmAndApplyPlan(plan, `Connect ${agent.name}?`, yes, describeDefaultOption(agent, choice))
  )
    console.log(`${agent.name} is connected.`);
  else return;

  printList("What is left to do", [
    ...((await isRunning(getClientSocketPath())) ? [] : ["Start the app with `plainsight`."]),
    ...plan.nextSteps,
    "Check the connection with `plainsight doctor`.",
  ]);
  printList("What Plainsight will not see", plan.limits);
  printOptionHint(describeAgent(id));
}

export async function runDisconnectCommand(id: string, { yes }: ConnectOptions): Promise<void> {
  const { name } = describeAgent(id);
  const plan = planDisconnect(id);
  if (plan.changes.length === 0) console.log(`${name} is not connected.`);
  else if (await confirmAndApplyPlan(plan, `Disconnect ${name}?`, yes))
    console.log(`${name} is disconnected. Restart any session of it that is open.`);
}

/** File names go to standard error, so that one file's settings can be piped. */
function printSettings({ id, name }: AgentStatus, socket: string, choice?: boolean): void {
  if (process.platform === "win32")
    throw new Error("--print is for a forwarded socket, which Windows does not have.");
  if (!/^\/\P{C}+$/u.test(socket))
    throw new Error("--print needs the socket's absolute path on the other machine.");
  for (const { file, text } of renderRemoteSettings(id, socket, choice)) {
    console.error(`${file}, in the settings directory of ${name}:`);
    writeOutput(text);
  }
  const option = requireAgent(id).connectOption;
  if (choice === undefined && option?.isEnabledByDefault)
    console.error(`${option.summaries.enabled} ${formatOptOutHint(option.name)}`);
}

function formatOptOutHint(optionName: string): string {
  return `\`--${optionName}\` is the default. Add \`--no-${optionName}\` to connect without it.`;
}

/** Returns how to decline an option that is on only by default. `choice` is the value from the command line. */
function describeDefaultOption({ id }: AgentStatus, choice: boolean | undefined): string[] {
  const option = requireAgent(id).connectOption;
  const isDefaulted =
    choice === undefined && option?.isEnabledByDefault && listInstalledHooks(id).length === 0;
  return isDefaulted ? [formatOptOutHint(option.name)] : [];
}

function printOptionHint({ id, choice }: AgentStatus): void {
  if (!choice) return;
  const currentState = choice.chosen ? "on" : "off";
  const oppositeState = choice.chosen ? "off" : "on";
  const flag = choice.chosen ? choice.flag.replace("--", "--no-") : choice.flag;
  printList(`An option, now ${currentState}`, [
    `${choice.label}. Turn it ${oppositeState} with \`plainsight connect ${id} ${flag}\`.`,
  ]);
}

function getOptionValue({ name, choice }: AgentStatus, flags: Record<string, boolean>): boolean | undefined {
  const unsupportedName = Object.keys(flags).find((flagName) => `--${flagName}` !== choice?.flag);
  if (unsupportedName) throw new Error(`--${unsupportedName} is not an option for ${name}.`);
  return Object.values(flags)[0];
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
