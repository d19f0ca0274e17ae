import type { Command } from "commander";
import { ALL_CALLS_OPTION, listConnectOptions, WATCH_OPTION } from "../../agents/agent-manifest.ts";
import { AGENT_MANIFESTS } from "../../agents/manifests.ts";

const AGENT_IDS = AGENT_MANIFESTS.map(({ id }) => id);
/** Not `Intl.ListFormat`, whose locale data would add to every command's start-up time. */
const AGENT_HELP = `${AGENT_IDS.slice(0, -1).join(", ")} or ${AGENT_IDS.at(-1)}`;
const YES_HELP = "make the change without asking";

/** The agent argument is optional to the parser, so that omitting it reports the list of agents. */
export function registerAgentCommands(program: Command): void {
  const connectCommand = program
    .command("connect")
    .description("send an agent's approval requests to Plainsight")
    .usage("[options] <agent>")
    .argument("[agent]", AGENT_HELP)
    .option("-y, --yes", YES_HELP)
    .option(
      "--print <socket>",
      "change nothing; print the settings for a machine that has the app's socket at this path",
    )
    .action(async (agent = "", options) => (await import("./connect.ts")).runConnectCommand(agent, options));
  registerConnectOptions(connectCommand);

  program
    .command("disconnect")
    .description("take Plainsight out of an agent's settings")
    .usage("[options] <agent>")
    .argument("[agent]", AGENT_HELP)
    .option("-y, --yes", YES_HELP)
    .action(async (agent = "", options) =>
      (await import("./connect.ts")).runDisconnectCommand(agent, options),
    );

  program
    .command("doctor")
    .description("check the app, and each connected agent's hook")
    .action(async () => (await import("./doctor.ts")).runDoctorCommand());

  program
    .command("hook <route>", { hidden: true })
    .requiredOption("--socket <path>")
    .option("--brief [seconds]")
    .option("--hold [variables...]")
    .action(async (route: string, options) => (await import("./hook.ts")).runHookCommand(route, options));
}

function registerConnectOptions(command: Command): void {
  for (const { name, help } of [WATCH_OPTION, ALL_CALLS_OPTION]) {
    const agentIds = AGENT_MANIFESTS.filter((manifest) =>
      listConnectOptions(manifest).some((option) => option.name === name),
    ).map(({ id }) => id);
    command.option(`--${name}`, `${agentIds.join(", ")}: ${help}`);
    command.option(`--no-${name}`, `turn --${name} off`);
  }
}
