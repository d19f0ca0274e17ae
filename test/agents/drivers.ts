import { join } from "node:path";
import { ELECTRON } from "../e2e/harness.ts";
import type { ToolCall } from "./mock-model.ts";

const KEY = "dummy-key-for-the-mock-model";
const PLATFORM = `linux-${process.arch}`;
const MCP_SERVER = { command: process.execPath, args: [join(import.meta.dirname, "mcp-server.mjs")] };
const mcpServers = { marks: MCP_SERVER };

/** How to run one real agent in its terminal, against the mock model. */
export interface Driver {
  /** The executable's path, relative to the agent's `node_modules`. */
  program: string;
  /** The interpreter of `program`, if the system's may be too old. */
  interpreter?: string;
  /** Arguments that make the agent send a first message. */
  args: string[];
  env: (model: string) => Record<string, string>;
  /** The settings of a signed-in user who trusts the project, keyed by path relative to the home directory. */
  files: (model: string, project: string) => Record<string, string | object>;
  createShellCall: (command: string) => ToolCall;
  write: (path: string, content: string) => ToolCall;
  /** How its model names the MCP server's tool. */
  mcpTool: Omit<ToolCall, "input">;
  /** Its own approval prompt, where Enter means yes. */
  prompt: RegExp;
  /** The key that abandons a call and ends its waiting hook, if it has one. */
  cancel?: string;
  /** What differs in a mode in which it runs ordinary commands without asking. */
  selfApproving?: Pick<Driver, "args"> &
    Partial<Pick<Driver, "createShellCall">> & { env?: Record<string, string> };
}

export const DRIVERS = {
  "claude-code": {
    program: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
    args: ["--permission-mode", "manual", "go"],
    env: (model) => ({
      ANTHROPIC_BASE_URL: model,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    files: (_model, project) => ({
      ".claude.json": {
        hasCompletedOnboarding: true,
        mcpServers,
        customApiKeyResponses: { approved: [KEY.slice(-20)] },
        projects: { [project]: { hasTrustDialogAccepted: true } },
      },
    }),
    createShellCall: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
    mcpTool: { name: "mcp__marks__stamp" },
    prompt: /Do you want to/,
    cancel: "Escape",
    // The mock model cannot answer auto mode's safety check. As root, this mode needs `IS_SANDBOX`.
    selfApproving: {
      args: [
        "go",
        "--permission-mode",
        "bypassPermissions",
        "--settings",
        '{"skipDangerousModePermissionPrompt":true}',
      ],
      env: { IS_SANDBOX: "1" },
    },
  },
  codex: {
    program: ".bin/codex",
    args: ["go"],
    env: () => ({ MOCK_KEY: KEY }),
    files: (model, project) => ({
      ".codex/config.toml": `
        model = "mock"
        model_provider = "mock"
        approval_policy = "on-request"
        sandbox_mode = "read-only"
        check_for_update_on_startup = false
        features.default_mode_request_user_input = true
        model_providers.mock = { name = "mock", base_url = "${model}/v1", env_key = "MOCK_KEY", wire_api = "responses" }
        mcp_servers.marks = { command = "${MCP_SERVER.command}", args = ${JSON.stringify(MCP_SERVER.args)} }
        projects."${project}".trust_level = "trusted"
      `,
    }),
    createShellCall: (cmd) => ({
      name: "exec_command",
      input: { cmd, sandbox_permissions: "require_escalated", justification: "Create a marker" },
    }),
    write: (path, content) => ({
      name: "exec_command",
      input: {
        cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\nEOF`,
      },
    }),
    mcpTool: { namespace: "mcp__marks", name: "stamp" },
    prompt: /Would you like to/,
    cancel: "Escape",
    selfApproving: {
      args: ["--sandbox", "workspace-write", "go"],
      createShellCall: (cmd) => ({ name: "exec_command", input: { cmd } }),
    },
  },
  qwen: {
    program: ".bin/qwen",
    args: ["--approval-mode", "default", "-i", "go"],
    env: (model) => ({ OPENAI_BASE_URL: `${model}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: "mock" }),
    files: () => ({ ".qwen/settings.json": { mcpServers, security: { auth: { selectedType: "openai" } } } }),
    createShellCall: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    mcpTool: { name: "mcp__marks__stamp" },
    prompt: /Allow execution/,
    cancel: "Escape",
    selfApproving: { args: ["--approval-mode", "yolo", "-i", "go"] },
  },
  copilot: {
    program: `@github/copilot-${PLATFORM}/copilot`,
    args: ["-i", "go"],
    env: (model) => ({
      COPILOT_PROVIDER_BASE_URL: `${model}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_OFFLINE: "true",
    }),
    files: (_model, project) => ({
      ".copilot/config.json": { trustedFolders: [project] },
      ".copilot/mcp-config.json": { mcpServers },
    }),
    createShellCall: (command) => ({ name: "bash", input: { command, description: "Create a marker" } }),
    write: (path, file_text) => ({ name: "create", input: { path, file_text } }),
    mcpTool: { name: "marks-stamp" },
    prompt: /Do you want to run/,
    cancel: "C-c",
    selfApproving: { args: ["--allow-all-tools", "-i", "go"] },
  },
  gemini: {
    program: ".bin/gemini",
    args: ["-m", "gemini-2.5-flash", "-i", "go"],
    env: (model) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: model, GEMINI_CLI_NO_RELAUNCH: "true" }),
    files: (_model, project) => ({
      ".gemini/settings.json": { mcpServers, security: { auth: { selectedType: "gemini-api-key" } } },
      ".gemini/trustedFolders.json": { [project]: "TRUST_FOLDER" },
    }),
    createShellCall: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    mcpTool: { name: "mcp_marks_stamp" },
    prompt: /Allow once/,
    selfApproving: { args: ["--yolo", "-m", "gemini-2.5-flash", "-i", "go"] },
  },
  opencode: {
    program: `opencode-${PLATFORM}/bin/opencode`,
    args: ["--prompt", "go"],
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1" }),
    files: (model) => ({
      ".config/opencode/opencode.json": {
        model: "mock/mock",
        autoupdate: false,
        mcp: { marks: { type: "local", command: [MCP_SERVER.command, ...MCP_SERVER.args] } },
        permission: { bash: "ask", edit: "ask", "marks_*": "ask" },
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${model}/v1`, apiKey: KEY },
            models: { mock: {} },
          },
        },
      },
      // Without these it tries to download its plugin library before it loads any plugin.
      ".config/opencode/package.json": { dependencies: { "@opencode-ai/plugin": "*" } },
      ".config/opencode/package-lock.json": {
        packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
      },
      ".config/opencode/node_modules/.keep": "",
    }),
    createShellCall: (command) => ({ name: "bash", input: { command, description: "Create a marker" } }),
    write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
    mcpTool: { name: "marks_stamp" },
    prompt: /Permission required/,
    cancel: "Escape",
    selfApproving: {
      args: ["--prompt", "go"],
      env: { OPENCODE_PERMISSION: '{"bash":"allow","edit":"allow"}' },
    },
  },
} satisfies Record<string, Driver>;

const PI_ARGS = ["--model", "mock/mock", "go"];

/** The part of a `Driver` that starts an agent. */
export type StartDriver = Omit<Driver, "write" | "mcpTool" | "prompt">;

/** Pi has no prompt of its own, which the specs that are shared by `DRIVERS` expect. */
export const ALL_DRIVERS = {
  ...DRIVERS,
  pi: {
    program: ".bin/pi",
    // Pi needs Node 22, which Electron provides whatever the system's version is.
    interpreter: ELECTRON,
    args: PI_ARGS,
    env: () => ({ ELECTRON_RUN_AS_NODE: "1", PI_OFFLINE: "1" }),
    files: (model) => ({
      ".pi/agent/models.json": {
        providers: {
          mock: { baseUrl: `${model}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "mock" }] },
        },
      },
    }),
    createShellCall: (command) => ({ name: "bash", input: { command } }),
    selfApproving: { args: PI_ARGS },
  },
} satisfies Record<string, StartDriver>;
