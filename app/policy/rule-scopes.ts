import { findAgentManifest } from "../agents/manifests.ts";
import type { ScopeChoice } from "../protocol/bridge-inputs.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import type { Project } from "../workspace/project.ts";
import type { RuleContext } from "./rule-context.ts";

/** One scope that a request lies in. */
export interface RuleScope {
  /** The directory that a rule of this scope may act in. */
  root: string;
  /** Its rules apply to the agent of the request, and to no other. */
  isSingleAgent: boolean;
  /** Returns the value whose keyed hash is stored in `rules.key`. Its format is persisted. */
  getHashInput: (matchKey: unknown) => unknown;
}

export const SCOPE_CHOICES = (["directory", "repository", "everywhere"] as const).flatMap(
  (scopeKind): ScopeChoice[] => [
    { scopeKind, agents: "one", sessionOnly: true },
    ...(["one", "most", "all"] as const).map((agents) => ({ scopeKind, agents, sessionOnly: false })),
  ],
);

/** Returns undefined if `request` does not lie in a scope of this shape. */
export function getRuleScope(
  request: ApprovalRequest,
  project: Project,
  extras: RuleContext["extras"] | undefined,
  { scopeKind, agents, sessionOnly }: ScopeChoice,
): RuleScope | undefined {
  const { agent = null, session } = request;
  if ((scopeKind === "repository" && project.repositoryId === undefined) || (sessionOnly && !session))
    return undefined;
  if (!sessionOnly && agents === "most" && isExcludedByDefault(request)) return undefined;
  const location = { repository: project.repositoryId, directory: project.directory, everywhere: null }[
    scopeKind
  ];
  const callers = sessionOnly ? [agent, session] : agents === "one" ? [agent] : agents;
  return {
    root: scopeKind === "directory" ? project.directory : project.root,
    isSingleAgent: Array.isArray(callers),
    getHashInput: (matchKey) => [scopeKind, location, callers, extras ?? null, matchKey],
  };
}

/** Returns the scope of the rules that release 0.1.0 saved: one agent, and the directory exactly as it was sent. */
export function getVersion1Scope(
  { agent, cwd }: ApprovalRequest,
  project: Project,
  extras: RuleContext["extras"],
  session?: string,
): RuleScope {
  return {
    root: project.directory,
    isSingleAgent: true,
    getHashInput: (matchKey) => [[agent ?? null, cwd ?? null, ...extras], session ?? null, matchKey],
  };
}

/** Lists every scope whose allow rules apply to `request`. */
export function listAllowScopes(
  request: ApprovalRequest,
  project: Project,
  extras: RuleContext["extras"],
): RuleScope[] {
  return [
    ...SCOPE_CHOICES.flatMap((choice) => getRuleScope(request, project, extras, choice) ?? []),
    ...[...new Set([undefined, request.session])].map((session) =>
      getVersion1Scope(request, project, extras, session),
    ),
  ];
}

/** Returns the hash input of the deny and always-ask rules of `scopeKind`. They apply to every caller. */
export function getRestrictionHashInput(scopeKind: "project" | "everywhere", project?: Project): unknown {
  return ["restriction", scopeKind === "project" ? getProjectId(project!) : null];
}

export function getProjectId({ repositoryId, directory }: Project): string {
  return repositoryId ?? directory;
}

export function isExcludedByDefault({ agent = "" }: ApprovalRequest): boolean {
  return findAgentManifest(agent)?.allowOutranksDenyRules === true;
}
