import { listBaselinePins } from "../assessment/scripts/baseline-pins.ts";
import type { StaticCommand } from "../languages/analyzer.ts";
import type { Pin } from "../protocol/request-facts.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { locateProject, type Project } from "../workspace/project.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { matchesAgentAskRule } from "./agent-ask-rules.ts";
import {
  buildCommandRules,
  type CommandContext,
  type OfferedRule,
  type CommandRuleMatch,
  matchCommandRules,
  type ScopedCommandRule,
} from "./command-rules.ts";
import { resolveCommandParts } from "./command-parts.ts";
import { resolveEditablePath } from "./editable-paths.ts";
import { getSmartModeRoot, isProjectPath } from "./project.ts";
import { mayPrintGitCredentials } from "./read-only.ts";
import { isTaskRule } from "./saved-rule.ts";

/** The part of matching a request that reads the disk. It runs in a worker thread. */
export interface PolicyJob {
  request: ApprovalRequest;
  project: Project;
  home: string;
  commands?: StaticCommand[];
  commandRules?: ScopedCommandRule[];
  isSmartMode?: boolean;
  /** The directories that edit rules cover. */
  editRoots?: string[];
  /** The absolute paths that an edit request changes. */
  editedPaths?: string[];
  /** Set if an exact rule matches: the absolute paths whose links are to be pinned. */
  linkPaths?: readonly string[];
  /** Set to build the rules that `Commands like this` would save. */
  buildsRules?: boolean;
}

export interface PolicyJobResult {
  project: Project;
  commandMatch?: CommandRuleMatch;
  /** Whether every one of `editedPaths` is covered. */
  isEditable?: boolean;
  /** Why an edit rule does not cover a file that the request writes, as one clause of raw text. */
  editProblem?: string;
  /** The paths, relative to the project, that an edit rule was asked to cover. */
  writtenPaths: string[];
  linkPins: Pin[];
  /** Set if one of `proposedRules` covers the project's tasks. */
  baselinePins?: Pin[];
  /** Whether git may print a credential file. It is checked only if `linkPaths` is set. */
  mayPrintCredentials?: boolean;
  proposedRules?: OfferedRule[];
}

export function locateRequestProject(
  request: ApprovalRequest,
  home: string,
  openWorkspace: (root: string) => Workspace | undefined,
): Project {
  const cwd = getProjectDirectory(request);
  const workspace = request.remote ? undefined : openWorkspace(cwd);
  return workspace ? locateProject(workspace, home) : { directory: cwd, root: cwd };
}

/** No allow rule matches a call in an unknown directory, but the deny rules of its session's project still do. */
function getProjectDirectory({ cwd, hook, sessionDirectory }: ApprovalRequest): string {
  return cwd ?? (hook?.unknownDirectory ? sessionDirectory : undefined) ?? "";
}

export function executePolicyJob(
  job: PolicyJob,
  openWorkspace: (root: string) => Workspace | undefined,
): PolicyJobResult {
  const {
    request,
    project,
    home,
    commands,
    commandRules = [],
    editRoots = [],
    editedPaths,
    linkPaths = [],
  } = job;
  const cwd = getProjectDirectory(request);
  const workspace = request.remote ? undefined : openWorkspace(cwd);
  if (!workspace) return { project, writtenPaths: [], linkPins: [] };
  const relativize = (path: string): string =>
    path.startsWith(`${project.root}/`) ? path.slice(project.root.length + 1) : path;
  const writtenPaths: string[] = [];
  const editWorkspaces = editRoots.flatMap(
    (root) => (isProjectPath(root, home) && openWorkspace(root)) || [],
  );
  let editProblem: string | undefined;
  const isEditAllowed = (path: string): boolean => {
    const results = editWorkspaces.map((editWorkspace) => resolveEditablePath(path, editWorkspace));
    const editable = results.find((candidate) => candidate.problem === undefined);
    if (editable) writtenPaths.push(relativize(editable.realPath));
    else editProblem ??= results[0]?.problem;
    return editable !== undefined;
  };
  const result: PolicyJobResult = {
    project,
    writtenPaths,
    isEditable: editedPaths && editedPaths.length > 0 && editedPaths.every(isEditAllowed),
    linkPins: linkPaths.map((path) => {
      const name = relativize(path.startsWith(`${cwd}/`) ? project.directory + path.slice(cwd.length) : path);
      return {
        identity: ["link", name],
        digest: relativize(workspace.resolve(path) ?? ""),
        label: `where ${name} leads`,
      };
    }),
  };
  if (!commands) return { ...result, editProblem };

  const usesSmartMode = job.isSmartMode && !matchesAgentAskRule(request, commands, workspace, home);
  const context: CommandContext = {
    cwd: project.directory,
    openWorkspace,
    projectRoot: project.root,
    smartModeRoot: usesSmartMode ? getSmartModeRoot(request, openWorkspace, home) : undefined,
    isEditAllowed,
  };
  if (job.linkPaths) result.mayPrintCredentials = mayPrintCredentials(commands, context);
  if (!job.buildsRules)
    return { ...result, commandMatch: matchCommandRules(commandRules, commands, context), editProblem };
  const proposedRules = buildCommandRules(commands, context, commandRules);
  return {
    ...result,
    proposedRules,
    baselinePins: proposedRules?.some(isTaskRule) ? listBaselinePins(workspace, project.root) : undefined,
  };
}

function mayPrintCredentials(commands: StaticCommand[], context: CommandContext): boolean {
  const workspace = context.openWorkspace(context.projectRoot);
  if (!workspace) return false;
  const parts = resolveCommandParts(commands, context.cwd, [workspace]);
  return (
    typeof parts !== "string" &&
    parts.some(({ command, cwd }) => mayPrintGitCredentials({ ...command, cwd, workspace }))
  );
}
