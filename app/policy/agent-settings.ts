import { parse, type ParseError } from "jsonc-parser";
import type { AgentManifest, PermissionRuleSources } from "../agents/agent-manifest.ts";
import { isRecord } from "../agents/values.ts";
import { findGitDirectories } from "../workspace/git/discovery.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { getParentPath } from "../text/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** One of an agent's own `ask` or `deny` rules: `Tool` or `Tool(specifier)`. */
export interface AgentRule {
  tool: string;
  specifier?: string;
  /** The directory of the settings file that holds the rule. */
  settingsDirectory: string;
}

export interface AgentSettingsContext {
  request: ApprovalRequest;
  workspace: Workspace;
  home: string;
  /** The app's environment variables. */
  variables: Record<string, string | undefined>;
}

/** Returns the `ask` and `deny` rules of every settings file, or undefined if one cannot be read or parsed. */
export function readAgentRules(
  manifest: AgentManifest,
  sources: PermissionRuleSources,
  context: AgentSettingsContext,
): AgentRule[] | undefined {
  const { workspace } = context;
  const paths = [
    ...listConfigDirectories(manifest, context).flatMap((directory) =>
      sources.userFiles.map((name) => `${directory}/${name}`),
    ),
    ...listProjectDirectories(context).flatMap((directory) =>
      sources.projectFiles.map((name) => `${directory}/${name}`),
    ),
    ...sources.managedPaths.filter((path) => path.startsWith("/") === workspace.root.startsWith("/")),
  ];
  const rules: AgentRule[] = [];
  for (const path of new Set(paths.flatMap((path) => expandDropInDirectory(path, workspace)))) {
    const fileRules = readRuleFile(path, workspace);
    if (!fileRules) return undefined;
    rules.push(...fileRules);
  }
  return rules;
}

/** The agent's environment may differ from the app's, so this returns every candidate. */
function listConfigDirectories(
  { configDirectory, directoryVariables }: AgentManifest,
  { request, home, variables }: AgentSettingsContext,
): string[] {
  const variableDirectories = directoryVariables.flatMap(({ name, subdirectory = "." }) =>
    variables[name] ? `${variables[name].replace(/^~(?=$|[\\/])/, () => home)}/${subdirectory}` : [],
  );
  const reportedDirectory = request.hook?.configDirectory;
  return [
    `${home}/${configDirectory}`,
    ...variableDirectories,
    ...(reportedDirectory ? [reportedDirectory] : []),
  ];
}

/** A session may have started in any ancestor of its directory. Local settings are also read from the main checkout. */
export function listProjectDirectories({ request, workspace }: AgentSettingsContext): string[] {
  const commonDirectory = findGitDirectories(workspace.root, workspace.disk)?.commonDirectory;
  const mainCheckout = commonDirectory && `${commonDirectory}/..`;
  const directories = new Set<string>();
  for (const start of [request.cwd, request.sessionDirectory, workspace.root, mainCheckout])
    for (let path = start && workspace.resolve(start); path; path = getParentPath(path))
      directories.add(path);
  return [...directories];
}

/** A directory that cannot be listed is returned as it is, and then fails to be read. */
function expandDropInDirectory(path: string, workspace: Workspace): string[] {
  const entries = path.endsWith(".d") ? workspace.disk.listDirectory(path, Infinity)?.entries : undefined;
  return entries?.flatMap(({ name }) => (name.endsWith(".json") ? `${path}/${name}` : [])) ?? [path];
}

function readRuleFile(path: string, workspace: Workspace): AgentRule[] | undefined {
  // `resolve` fails if a parent directory is not searchable, in which case `exists` is inconclusive.
  const realPath = workspace.resolve(path);
  if (realPath === undefined) return undefined;
  if (!workspace.disk.exists(realPath)) return [];
  const text = workspace.disk.readText(realPath);
  if (text === undefined) return undefined;
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const settings: unknown = parse(text.replace(/^\ufeff/, ""), errors, options) ?? {};
  const permissions = isRecord(settings) ? (settings.permissions ?? {}) : undefined;
  if (errors.length > 0 || !isRecord(permissions)) return undefined;
  const ruleTexts = [permissions.ask ?? [], permissions.deny ?? []].flat();
  if (!ruleTexts.every((ruleText) => typeof ruleText === "string")) return undefined;
  return ruleTexts.map((ruleText) => {
    const [, tool = "", specifier] = /^([^(]*)(?:\((.*)\)$)?/s.exec(ruleText.trim())!;
    return { tool: tool.trim(), specifier: specifier?.trim(), settingsDirectory: getParentPath(path) };
  });
}
