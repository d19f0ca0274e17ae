import { join } from "node:path";
import { ELECTRON } from "../e2e/harness.ts";
import { type Driver, DRIVERS } from "./drivers.ts";

export interface AcpDriver extends Pick<Driver, "env" | "files" | "createShellCall" | "write"> {
  /** What a card calls it. */
  name: string;
  command: string[];
}

const KEY = "dummy-key-for-the-mock-model";

function getModulePath(id: string, path: string): string {
  return join(process.env.PLAINSIGHT_TEST_AGENTS ?? "", id, "node_modules", path);
}

/** The adapters need a newer Node than the project does. */
function createNodeCommand(script: string): string[] {
  return ["env", "ELECTRON_RUN_AS_NODE=1", ELECTRON, script];
}

export const ACP_DRIVERS: Record<string, AcpDriver> = {
  claude: {
    ...DRIVERS["claude-code"],
    name: "Claude Code",
    command: createNodeCommand(getModulePath("claude-acp", ".bin/claude-agent-acp")),
    files: () => ({ ".claude/settings.json": { permissions: { defaultMode: "default" } } }),
  },
  codex: {
    ...DRIVERS.codex,
    name: "Codex",
    command: createNodeCommand(getModulePath("codex-acp", ".bin/codex-acp")),
    env: (model) => ({ ...DRIVERS.codex.env(model), INITIAL_AGENT_MODE: "read-only" }),
  },
  gemini: {
    ...DRIVERS.gemini,
    name: "Gemini CLI",
    command: [getModulePath("gemini", ".bin/gemini"), "--acp", "-m", "gemini-2.5-flash"],
  },
  cline: {
    name: "cline",
    command: [getModulePath("cline", ".bin/cline"), "--acp", "--auto-approve", "false"],
    env: () => ({ CLINE_PROVIDER: "openai-compatible", CLINE_MODEL: "mock", CLINE_API_KEY: KEY }),
    files: (model) => ({
      ".cline/data/settings/providers.json": {
        version: 1,
        lastUsedProvider: "openai-compatible",
        providers: {
          "openai-compatible": {
            settings: { provider: "openai-compatible", apiKey: KEY, model: "mock", baseUrl: `${model}/v1` },
            updatedAt: "2027-01-01T00:00:00.000Z",
            tokenSource: "manual",
          },
        },
      },
    }),
    createShellCall: (command) => ({ name: "run_commands", input: { commands: [command] } }),
    write: (path, text) => ({
      name: "apply_patch",
      input: { input: `*** Begin Patch\n*** Add File: ${path}\n+${text}*** End Patch` },
    }),
  },
};
