// The rule syntax is Claude Code's: https://code.claude.com/docs/en/permissions. Matching overapproximates it.
import ignore from "ignore";
import { findAgentManifest } from "../agents/manifests.ts";
import type { StaticCommand } from "../languages/analyzer.ts";
import { findProgramSpec } from "../programs/registry.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { getBaseName, getParentPath, isWithin, toAbsolutePath } from "../text/paths.ts";
import { matchesWildcards } from "../text/wildcards.ts";
import type { Workspace } from "../workspace/workspace.ts";
import {
  type AgentRule,
  type AgentSettingsContext,
  listProjectDirectories,
  readAgentRules,
} from "./agent-settings.ts";
import { mayReadPath } from "./read-paths.ts";

/**
 * Whether the user's own `ask` or `deny` rules in the requesting agent cover `request`. Returns true if a settings
 * file exists but cannot be read or parsed. `workspace` is opened on the project root.
 */
export function matchesAgentAskRule(
  request: ApprovalRequest,
  commands: StaticCommand[],
  workspace: Workspace,
  home: string,
  variables: AgentSettingsContext["variables"] = process.env,
): boolean {
  const manifest = findAgentManifest(request.agent ?? "");
  const sources = manifest?.permissionRules;
  if (!manifest || !sources) return false;
  const context = { request, workspace, home, variables };
  const rules = readAgentRules(manifest, sources, context);
  if (!rules) return true;
  const selectRules = (...toolNames: string[]): AgentRule[] =>
    rules.filter(({ tool }) => toolNames.some((name) => matchesWildcards(tool, name)));

  const commandTexts = listCommandTexts(request, commands);
  const shellRules = selectRules(sources.shellTool, request.hook?.toolName ?? sources.shellTool);
  if (shellRules.some(({ specifier }) => !specifier || matchesSpecifier(specifier, commandTexts, request)))
    return true;

  const pathMatchers = selectRules(sources.readTool).map((rule) => compilePathRule(rule, context));
  const cwd = workspace.resolve(request.cwd ?? ".") ?? workspace.root;
  return (
    pathMatchers.length > 0 &&
    mayReadPath(commands, cwd, workspace, (path) => pathMatchers.some((matches) => matches(path)))
  );
}

/** Removes quotes and collapses whitespace, so that a rule and a command compare equal however they are quoted. */
function normalizeCommandText(text: string): string {
  return text
    .replaceAll(/["'\\]/g, "")
    .replaceAll(/\s+/g, " ")
    .trim();
}

/** Returns the whole command line and each of its commands, with and without wrappers and global options. */
function listCommandTexts({ subject }: ApprovalRequest, commands: StaticCommand[]): string[] {
  const text = subject.kind === "shell" ? Buffer.from(subject.text).toString() : "";
  const texts = [text, ...text.split(/&&|[|;\n]/)];
  for (const { program, args } of commands) {
    const { wraps, subcommands } = findProgramSpec(program) ?? {};
    texts.push([program, ...args].join(" "), [getBaseName(program), ...args].join(" "));
    if (!wraps && !(subcommands && args[0]?.startsWith("-"))) continue;
    for (const index of args.keys())
      texts.push([...(wraps ? [] : [program]), ...args.slice(index)].join(" "));
  }
  return [...new Set(texts.map(normalizeCommandText))];
}

function matchesSpecifier(specifier: string, commandTexts: string[], request: ApprovalRequest): boolean {
  // `name:value` matches one of the tool's other parameters.
  const [, name = "", valuePattern = ""] = /^(\w+)\s*:\s*(.*)$/s.exec(specifier) ?? [];
  const parameters: Record<string, unknown> = { ...request.arguments, description: request.description };
  const value = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
  const valueText = typeof value === "string" ? value : JSON.stringify(value);
  if (value !== undefined && matchesWildcards(valuePattern, valueText)) return true;

  // A trailing `:*` or ` *` also matches the command without further arguments.
  const pattern = normalizeCommandText(specifier.replace(/:\*$/, " *"));
  const patterns = [pattern, pattern.replace(/ \*$/, ""), normalizeCommandText(specifier)];
  return commandTexts.some((text) => patterns.some((candidate) => matchesWildcards(candidate, text)));
}

/** A specifier is a gitignore pattern: `//` is the file system root, `~/` the home, and `/` the settings' source. */
function compilePathRule(
  { specifier, settingsDirectory }: AgentRule,
  context: AgentSettingsContext,
): (path: string) => boolean {
  if (!specifier) return () => true;
  const { workspace, home } = context;
  const [, anchor = "", pattern = ""] = /^(\/\/|~\/|\.?\/)?(.*)$/s.exec(specifier)!;
  const baseDirectories =
    anchor === "//"
      ? [""]
      : anchor === "~/"
        ? [home]
        : [settingsDirectory, getParentPath(settingsDirectory), ...listProjectDirectories(context)];
  // The literal prefix may pass through a link, whereas the tested paths start at the project's real path.
  const [, prefix = "", rest = ""] = /^((?:[^*?[\\/]+\/(?=.))*)(.*)$/s.exec(pattern)!;
  const isAnchored = prefix !== "" || !["", "./"].includes(anchor);
  const rules = ignore({ allowRelativePaths: true }).add(isAnchored ? `/${rest}` : rest);
  const directories = baseDirectories
    .map((directory) => toAbsolutePath(directory, prefix))
    .flatMap((directory) => [directory, workspace.resolve(directory) ?? directory])
    .map((directory) => directory.replace(/\/$/, ""));
  const uniqueDirectories = [...new Set(directories)];
  // A search tests every file of the project, and most paths lack the pattern's literal text.
  const literal = /[[\\]/.test(rest) ? "" : (/[\w.-]+/.exec(rest)?.[0].toLowerCase() ?? "");
  return (path) =>
    path.toLowerCase().includes(literal) &&
    uniqueDirectories.some(
      (directory) => isWithin(path, directory) && rules.ignores(path.slice(directory.length + 1) || "."),
    );
}
