import { createFinding, type PathOperation } from "../../findings/finding.ts";
import { getBaseName, getParentPath, replacePrefix } from "../../text/paths.ts";
import type { Span } from "../../text/span.ts";
import type { LinkTrace } from "../../workspace/disk.ts";
import { type Access, assessPath } from "../../analysis/paths/path-rules.ts";
import { type ConsequenceContext, findAncestorIn } from "./context.ts";
import { TEMPORARY_PATH_PREFIX } from "./word-expander.ts";

const MAX_CREATED_LINK_DEPTH = 8;
/** What these paths name depends on the process that opens them. */
const PROCESS_PATH = /^\/(?:dev\/(?:null|zero|tty|std\w+|u?random)$|dev\/fd\/|proc\/)/;

const ACCESSES: Record<PathOperation, Access> = {
  read: "read",
  mention: "read",
  write: "write",
  "possible-write": "write",
  delete: "delete",
  move: "delete",
};

export function isProcessPath(path: string): boolean {
  return PROCESS_PATH.test(collapseDotSegments(path));
}

/** Resolves the links in paths, and judges where they lead. */
export class LinkResolver {
  readonly #context: ConsequenceContext;
  readonly #parentTraces = new Map<string, LinkTrace | undefined>();

  constructor(context: ConsequenceContext) {
    this.#context = context;
  }

  /**
   * Without `followsLink`, a link in the last segment is itself the result, unless a slash follows it. Returns
   * undefined for a link loop, and for a path that cannot be examined.
   */
  tracePath(path: string, followsLink: boolean, depth = 0): LinkTrace | undefined {
    const isFollowed = followsLink || /\/\.{0,2}$/.test(path);
    const trace = this.#traceOnDisk(path, isFollowed);
    const { createdLinks } = this.#context;
    const link =
      trace && findAncestorIn(createdLinks, isFollowed ? trace.realPath : getParentPath(trace.realPath));
    if (!trace || !link) return trace;
    if (depth > MAX_CREATED_LINK_DEPTH) return undefined;
    const target = createdLinks.get(link) + trace.realPath.slice(link.length);
    const rest = this.tracePath(target, isFollowed, depth + 1);
    return rest && { ...rest, linkTargets: [...trace.linkTargets, target, ...rest.linkTargets] };
  }

  /** Reports where `path` leads, with the findings for that location which `path` itself does not have. */
  reportTrace(span: Span, path: string, trace: LinkTrace | undefined, operation: PathOperation): void {
    const context = this.#context;
    if (trace?.linkTargets.length === 0) return;
    const access = ACCESSES[operation];
    const expectedPath = context.resolveKnownPrefix(collapseDotSegments(path));
    const name = context.formatPath(expectedPath);
    if (!trace) {
      context.addStatement(
        span,
        { name },
        " could not be resolved: it is a link loop, or cannot be examined.",
      );
      if (access === "write" || access === "delete")
        context.addFinding(span, createFinding("unresolved-target", { subject: name, operation }));
      return;
    }
    const { realPath, linkTargets } = trace;
    // On macOS, `/tmp`, `/var` and `/etc` are links into `/private`.
    if (realPath !== expectedPath && realPath !== `/private${expectedPath}`) {
      const isDangling = !realPath.includes("*") && !context.disk.getStatus(realPath);
      const suffix = isDangling ? ", which does not exist yet." : ".";
      context.addStatement(
        span,
        { name },
        " leads through a symbolic link to ",
        { name: context.formatPath(realPath) },
        suffix,
      );
    }
    const reportedTypes = new Set(assessPath(path, access, context.pathContext).map(({ type }) => type));
    // A settings file may itself be a link into a dotfiles repository, so every hop counts.
    for (const target of [realPath, ...linkTargets])
      for (const finding of assessPath(
        replacePrefix(target, context.realHome, context.workspace.home),
        access,
        context.pathContext,
      )) {
        if (!reportedTypes.has(finding.type)) context.addFinding(span, { ...finding, operation });
        reportedTypes.add(finding.type);
      }
  }

  #traceOnDisk(path: string, followsLink: boolean): LinkTrace | undefined {
    const { disk } = this.#context;
    if (path.startsWith(TEMPORARY_PATH_PREFIX))
      return path.includes("..") ? undefined : { realPath: collapseDotSegments(path), linkTargets: [] };
    if (/\/\.{0,2}$/.test(path) || !path.includes("/")) return disk.traceLinks(path);
    const directory = getParentPath(path) || "/";
    const isSibling = this.#parentTraces.has(directory);
    if (!isSibling) this.#parentTraces.set(directory, disk.traceLinks(directory));
    const parent = this.#parentTraces.get(directory);
    if (!parent) return undefined;
    const appendName = (prefix: string): string => `${prefix.replace(/\/$/, "")}/${getBaseName(path)}`;
    const trace = { realPath: appendName(parent.realPath), linkTargets: parent.linkTargets.map(appendName) };
    const kind = disk.getStatus(trace.realPath)?.kind;
    // A full trace also restores letter case, but is too slow for each of a glob's matches.
    return (kind === "link" ? followsLink : !kind || !isSibling) ? disk.traceLinks(path) : trace;
  }
}

/** Removes `.`, `..` and repeated slashes from an absolute path, without regard to links. */
export function collapseDotSegments(path: string): string {
  const [root = "", ...names] = path.replace(/^[a-z]:.*/is, (text) => text.replaceAll("\\", "/")).split("/");
  const segments: string[] = [];
  for (const name of names) {
    if (name === "..") segments.pop();
    else if (name !== "" && name !== ".") segments.push(name);
  }
  return `${root}/${segments.join("/")}`;
}
