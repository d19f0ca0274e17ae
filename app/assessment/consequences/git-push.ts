import type { PushedRef, Uncertainty } from "../operations.ts";
import type { GitCommand } from "./git-command.ts";

const MAX_REFSPECS = 100;
const USUAL_DEFAULT_BRANCHES = ["main", "master"];
const CURRENT_BRANCH_SUBSTITUTION =
  /^\$\(git (?:branch --show-current|rev-parse --abbrev-ref HEAD|symbolic-ref --short HEAD)\)$/;

/** What `git push` knows before it reads its refspecs. */
interface Push {
  command: GitCommand;
  /** Undefined if `HEAD` is detached or unknown. */
  branch: string | undefined;
  remote: string;
  isForced: boolean;
}

/** Records which refs are pushed to which remote, for each branch that may be checked out by then. */
export function applyPush(command: GitCommand): void {
  const { context, invocation, repository, changes, operands } = command;
  if (command.isDryRun) return;
  const [remoteWord = command.getOptionValues("--repo").at(-1), ...refspecWords] = operands;
  const refspecs = refspecWords.map((word) =>
    CURRENT_BRANCH_SUBSTITUTION.test(word.text) ? "HEAD" : command.getText(word),
  );
  if (invocation.argumentSource) refspecs.push(undefined);
  const isForced = command.hasOption("-f", "--force", "--force-with-lease");
  const uncertainties: Uncertainty[] = [...command.uncertainties, ...command.listSettingUncertainties()];
  const pushesSubmodules = /^(?:on-demand|only)$/.test(
    command.getOptionValues("--recurse-submodules").at(-1)?.text ??
      command.getSettings("push.recursesubmodules").at(-1) ??
      (command.isEnabled("submodule.recurse") ? "on-demand" : ""),
  );
  if (pushesSubmodules && repository.listSubmodules().length > 0)
    uncertainties.push({ kind: "other", name: "what its submodules push", risksWork: false });
  const usesHead =
    refspecs.length === 0 || refspecs.some((refspec) => /^\+?(?:HEAD|@)(?::|$)/.test(refspec ?? ""));
  const switcher = usesHead && context.opaqueCommands.find(({ mayChangeBranch }) => mayChangeBranch);
  if (switcher) uncertainties.push(switcher);
  const branches = command.listBranches();
  for (const branch of usesHead ? branches : branches.slice(0, 1)) {
    const remote = remoteWord ? command.getText(remoteWord) : getDefaultRemote(command, branch);
    const push = { command, branch, remote: remote ?? "", isForced };
    // Unlike `HEAD`, the branch's name is mapped by the remote's refspecs.
    const ownRefspecs = refspecs.map((refspec, index) =>
      CURRENT_BRANCH_SUBSTITUTION.test(refspecWords[index]?.text ?? "") ? (branch ?? refspec) : refspec,
    );
    const refs = remote === undefined ? [] : listPushedRefs(push, ownRefspecs, uncertainties.length === 0);
    const dependsOnUpstream =
      !remoteWord || /^(?:upstream|tracking)$/.test(getSetting(command, "push.default") ?? "");
    const upstreamUncertainties: Uncertainty[] =
      dependsOnUpstream && changes.rewiredBranches.has(branch)
        ? [{ kind: "other", name: "the upstream that an earlier command sets", risksWork: false }]
        : [];
    const isUnknown = remote === undefined || refs.some(({ kind }) => kind === "unknown");
    context.addOperation({
      type: "push",
      ...context.describeOrigin(
        invocation,
        [...uncertainties, ...upstreamUncertainties],
        isUnknown ? "unknown" : branches.length > 1 ? "superset" : "exact",
      ),
      remote: remote && removeCredentials(remote),
      urls: remote === undefined ? [] : listUrls(push).map(removeCredentials),
      refs,
    });
  }
}

function getSetting(command: GitCommand, name: string): string | undefined {
  return command.getSettings(name).at(-1);
}

function getDefaultRemote(command: GitCommand, branch: string | undefined): string {
  const remotes = [...command.repository.config.keys()].flatMap(
    (name) => /^remote\.(.+)\.url$/.exec(name)?.[1] ?? [],
  );
  return (
    getSetting(command, `branch.${branch}.pushremote`) ??
    getSetting(command, "remote.pushdefault") ??
    getSetting(command, `branch.${branch}.remote`) ??
    (remotes.length === 1 ? remotes[0]! : "origin")
  );
}

/** A refusal is predicted only if `isProved`. */
function listPushedRefs(push: Push, refspecs: (string | undefined)[], isProved: boolean): PushedRef[] {
  const { command, remote, isForced } = push;
  if (command.hasOption("--mirror") || command.isEnabled(`remote.${remote}.mirror`))
    return [{ kind: "mirror", isForced: true }];
  const refs = resolveRefspecs(push, refspecs);
  if (command.hasOption("--all", "--branches")) refs.push({ kind: "all-branches", isForced });
  if (command.hasOption("--tags")) refs.push({ kind: "all-tags", isForced });
  if (refs.length === 0) refs.push(...resolveDefaultPush(push, isProved));
  const followsTags =
    command.hasOption("--follow-tags") ||
    (command.isEnabled("push.followtags") && !command.hasOption("--no-follow-tags"));
  return followsTags ? [...refs, { kind: "reachable-tags", isForced: false }] : refs;
}

function resolveDefaultPush(push: Push, isProved: boolean): PushedRef[] {
  const { command, branch, remote, isForced } = push;
  const configuredRefspecs = command.getSettings(`remote.${remote}.push`);
  if (configuredRefspecs.length > 0) return resolveRefspecs(push, configuredRefspecs);
  const mode = getSetting(command, "push.default") ?? "simple";
  if (mode === "matching") return [{ kind: "matching-branches", isForced }];
  if (mode === "nothing" && isProved) return [{ kind: "nothing", isForced }];
  if (branch === undefined || !/^(?:simple|current|upstream|tracking)$/.test(mode))
    return [{ kind: "unknown", isForced }];
  const upstream = getUpstream(push, branch) ?? branch;
  if (mode !== "simple" || upstream === branch)
    return resolveRefspecs(push, [`HEAD:${mode === "current" ? branch : upstream}`]);
  const isRefused =
    isProved && !command.changes.rewiredBranches.has(branch) && command.context.opaqueCommands.length === 0;
  return [
    isRefused ? { kind: "refused", source: branch, upstream, isForced } : { kind: "unknown", isForced },
  ];
}

/** Returns the name of the upstream of `branch`, if it is on the remote that is pushed to. */
function getUpstream({ command, remote }: Push, branch: string): string | undefined {
  if (getSetting(command, `branch.${branch}.remote`) !== remote) return undefined;
  return getSetting(command, `branch.${branch}.merge`)?.replace("refs/heads/", "");
}

function resolveRefspecs(push: Push, refspecs: (string | undefined)[]): PushedRef[] {
  // `tag NAME` is short for `refs/tags/NAME`.
  const expanded = refspecs.flatMap((refspec, index) =>
    refspec === "tag" && index < refspecs.length - 1
      ? []
      : [refspec && refspecs[index - 1] === "tag" ? `refs/tags/${refspec}` : refspec],
  );
  return expanded
    .slice(0, MAX_REFSPECS + 1)
    .map((refspec, index) => resolveRefspec(push, index < MAX_REFSPECS ? refspec : undefined));
}

function resolveRefspec(push: Push, refspec: string | undefined): PushedRef {
  const { command, branch } = push;
  const { repository } = command;

  const [sourceText = "", destinationText] = refspec?.replace(/^\+/, "").split(":") ?? [];
  const isForcedByText = push.isForced || refspec?.startsWith("+") === true;
  if (sourceText === "" && destinationText === "")
    return { kind: "matching-branches", isForced: isForcedByText };
  const isHead = sourceText === "HEAD" || sourceText === "@";
  const source = isHead ? branch : sourceText.replace(/^(?:refs\/)?heads\//, "");
  const mapping = source && !destinationText && !isHead ? mapSource(push, source) : undefined;
  const destination = destinationText?.replace(/^(?:refs\/)?heads\//, "") || (mapping?.destination ?? source);
  const isForced = isForcedByText || mapping?.isForced === true;
  if (!destination) return { kind: "unknown", isForced };
  if (destination.includes("*")) return { kind: "pattern", source: sourceText, isForced };
  const isTag =
    /^(?:refs\/)?tags\//.test(destination) ||
    (!isHead &&
      !/^(?:refs\/)?heads\//.test(destinationText ?? sourceText) &&
      repository.resolveRevision(`refs/tags/${source || destination}`) !== undefined);
  // A name that does not exist yet may become a tag, as in `git tag v2 && git push origin v2`.
  const isBranch =
    destinationText !== undefined ||
    source === branch ||
    repository.resolveRevision(`refs/heads/${source}`) !== undefined;
  const name = destination.replace(/^(?:refs\/)?tags\//, "");
  const isDeletion = sourceText === "" || command.hasOption("-d", "--delete");
  return {
    kind: isTag ? "tag" : destination.startsWith("refs/") || !isBranch ? "ref" : "branch",
    source: isDeletion ? undefined : source === destination ? name : (source ?? "HEAD"),
    destination: name,
    isForced,
    defaultBranch:
      isTag && destinationText === undefined ? undefined : classifyDefaultBranch(push, destination),
  };
}

/** A refspec without a destination is mapped by `remote.NAME.push`, or by `push.default=upstream`. */
function mapSource(push: Push, source: string): { destination: string; isForced: boolean } {
  const { command, remote } = push;
  for (const refspec of command.getSettings(`remote.${remote}.push`)) {
    const [from = "", to] = refspec.replace(/^\+/, "").replaceAll("refs/heads/", "").split(":");
    const [prefix = "", suffix] = from.split("*");
    const isMatch =
      suffix === undefined ? from === source : source.startsWith(prefix) && source.endsWith(suffix);
    if (!to || !isMatch) continue;
    const matchedText = source.slice(prefix.length, source.length - (suffix ?? "").length);
    return { destination: to.replace("*", () => matchedText), isForced: refspec.startsWith("+") };
  }
  const usesUpstream = /^(?:upstream|tracking)$/.test(getSetting(command, "push.default") ?? "");
  return { destination: (usesUpstream && getUpstream(push, source)) || source, isForced: false };
}

function classifyDefaultBranch(
  { command, remote }: Push,
  branch: string,
): "certain" | "probable" | undefined {
  const prefix = `refs/remotes/${remote}/`;
  const remoteHead = command.repository.readSymbolicRef(`${prefix}HEAD`);
  if (remoteHead !== undefined) return remoteHead === prefix + branch ? "certain" : undefined;
  // Only a clone records the remote's `HEAD`.
  return [...USUAL_DEFAULT_BRANCHES, getSetting(command, "init.defaultbranch")].includes(branch)
    ? "probable"
    : undefined;
}

function listUrls({ command, remote }: Push): string[] {
  const pushUrls = command.getSettings(`remote.${remote}.pushurl`);
  const fetchUrls = command.getSettings(`remote.${remote}.url`);
  if (pushUrls.length > 0) return pushUrls.map((url) => rewriteUrl(command, url, "insteadof") ?? url);
  return (fetchUrls.length > 0 ? fetchUrls : [remote]).map(
    (url) => rewriteUrl(command, url, "pushinsteadof") ?? rewriteUrl(command, url, "insteadof") ?? url,
  );
}

/** Applies the longest matching `url.BASE.insteadOf` or `url.BASE.pushInsteadOf`. */
function rewriteUrl({ repository }: GitCommand, url: string, key: string): string | undefined {
  let best: { base: string; prefix: string } | undefined;
  for (const [name, prefixes] of repository.config) {
    if (!name.startsWith("url.") || !name.endsWith(`.${key}`)) continue;
    for (const prefix of prefixes)
      if (url.startsWith(prefix) && prefix.length > (best?.prefix.length ?? -1))
        best = { base: name.slice(4, -key.length - 1), prefix };
  }
  return best && best.base + url.slice(best.prefix.length);
}

/** Removes the user information and the query. A user name alone may be a token. */
function removeCredentials(url: string): string {
  const [, scheme, rest] = /^([\w+:.-]*?:\/\/)(.*)$/s.exec(url) ?? [];
  if (rest === undefined) return url.replace(/^[^/@]*@/, "");
  // A password may contain a slash, but an `@` after a plain host name belongs to the path.
  return scheme + rest.replace(/^(?:[^/]*|[^/:]*:(?!\d+\/).*)@/s, "").replace(/[?#].*/s, "");
}
