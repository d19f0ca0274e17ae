import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { diagnoseAgentConfig } from "../../agents/diagnostics.ts";
import { PROBE_KEY } from "../../agents/hooks.ts";
import { getConfigDirectory, requireAgent } from "../../agents/registry.ts";
import { isCurlMissing, isOutdated, listAgents, listInstalledHooks } from "../../agents/status.ts";
import type { AgentStatus } from "../../agents/types.ts";
import { getCliCommand } from "../../platform/installation.ts";
import { getClientSocketPath, getLogPath } from "../../platform/locations.ts";
import { checkSocketPath } from "../../platform/privacy.ts";
import { isRunning } from "../client.ts";
import { wrapParagraph, formatSafeLine, type Style, applyStyle } from "./layout.ts";

const PROBE_TIMEOUT_MS = 5000;

interface CheckResult {
  state: "ok" | "note" | "FAIL" | "-";
  text: string;
}

const STYLES: Record<CheckResult["state"], Style> = { ok: "green", note: "yellow", FAIL: "red", "-": "dim" };

/** Exits 1 if the app, or a connected agent's hook, does not work. */
export async function runDoctorCommand(): Promise<void> {
  const app = await checkApp();
  printResult("Plainsight", app);
  for (const agent of listAgents()) printResult(agent.name, checkAgent(agent, app.state === "ok"));
  console.log(`\nLog file: ${formatSafeLine(getLogPath())}`);
}

function printResult(name: string, { state, text }: CheckResult): void {
  const prefix = `${applyStyle(STYLES[state], state.padEnd(4))}  ${name.padEnd(14)}`;
  console.log(wrapParagraph(prefix, formatSafeLine(text), 20));
  if (state === "FAIL") process.exitCode = 1;
}

async function checkApp(): Promise<CheckResult> {
  const socket = getClientSocketPath();
  checkSocketPath(socket);
  return (await isRunning(socket))
    ? { state: "ok", text: `Listening on ${formatSafeLine(socket)}` }
    : { state: "FAIL", text: `Not running at ${formatSafeLine(socket)}. Start it with \`plainsight\`.` };
}

function checkAgent(
  { id, installed, connected, connectedProfiles, problem, isWatched, options }: AgentStatus,
  isAppRunning: boolean,
): CheckResult {
  const connectCommand = `\`plainsight connect ${id}\``;
  if (problem) return { state: "FAIL", text: problem };
  const isCurrent = !isOutdated(id, getCliCommand());
  const updateHint = `Update it with ${connectCommand}, or on the Agents page.`;
  if (connectedProfiles) {
    const directories = connectedProfiles.map(formatSafeLine).join(", ");
    const install = isCurrent ? "It is installed" : "An outdated version is installed";
    const active = formatSafeLine(getConfigDirectory(requireAgent(id)));
    return {
      state: "FAIL",
      text: `Not connected in its active profile, ${active}. ${install} in ${directories}. Run ${connectCommand}.`,
    };
  }
  if (!connected && !isCurrent)
    return { state: "FAIL", text: `Its install is outdated or incomplete. ${updateHint}` };
  if (!connected)
    return { state: "-", text: installed ? `Not connected. Run ${connectCommand}.` : "Not installed." };
  if (listInstalledHooks(id).every(probeHook)) {
    if (!isCurrent)
      return {
        state: "note",
        text: `Connected, but outdated: this version installs different files. ${updateHint}`,
      };
    const diagnosis = diagnoseAgentConfig(requireAgent(id));
    if (diagnosis) return { state: "note", text: `Connected, but ${diagnosis}` };
    const watchNote = isWatched || options.length === 0 ? "" : " Watching is off.";
    return {
      state: "ok",
      text: `Connected. Its hook reached the app and brought the answer back.${watchNote}`,
    };
  }
  if (isCurlMissing()) return { state: "FAIL", text: "Its hook needs curl, which is not installed." };
  if (!isCurrent)
    return {
      state: "FAIL",
      text: `Its hook is outdated, names another socket, or was edited. ${updateHint}`,
    };
  return {
    state: "FAIL",
    text: isAppRunning ? "Its hook brought no answer back." : "Connected, but the app is not running.",
  };
}

/** Runs a hook as its agent would, with a payload that the app answers without a prompt. */
function probeHook(hook: string | string[]): boolean {
  const input = JSON.stringify({ [PROBE_KEY]: randomUUID() });
  const [program = "", ...args] = [hook].flat();
  const shell = typeof hook === "string";
  return (
    spawnSync(program, args, { input, shell, timeout: PROBE_TIMEOUT_MS, encoding: "utf8" }).stdout === input
  );
}
