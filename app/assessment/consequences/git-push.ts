import type { ConsequenceContext } from "./context.ts";
import type { GitCommand } from "./git-command.ts";
import type { StatementPart } from "./report.ts";

const MAX_REFSPECS = 10;
const MAX_URLS = 3;
const USUAL_DEFAULT_BRANCHES = ["main", "master"];

/** What `git push` knows before it reads its refspecs. */
interface Push {
  command: GitCommand;
  /** Undefined if `HEAD` is detached or unknown. */
  branch: string | undefined;
  remote: string;
}

/** States which branch is pushed to which remote. */
export function applyPush(context: ConsequenceContext, command: GitCommand): void {
  const { invocation, repository } = command;
  const { switchedBranches } = context;
  const branch = switchedBranches.has(repository.rootPath)
    ? switchedBranches.get(repository.rootPath)
    : repository.readSymbolicRef("HEAD")?.replace("refs/heads/", "");
  const [remoteWord = command.getOptionValues("--repo").at(-1), ...refspecWords] = invocation.operands;
  const remote = remoteWord ? command.getText(remoteWord) : getDefaultRemote(command, branch);
  if (remote === undefined)
    return context.addStatement(invocation, "The remote of this push is only known when it runs.");
  const push = { command, branch, remote };
  const refspecs = refspecWords.map((word) =>
    isCurrentBranchSubstitution(word.text) ? "HEAD" : command.getText(word),
  );
  const sentences = refspecs.length > 0 ? describeRefspecs(push, refspecs) : describeDefaultPush(push);
  for (const parts of sentences) context.addStatement(invocation, ...parts);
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

function isCurrentBranchSubstitution(text: string): boolean {
  return /^\$\(git (?:branch --show-current|rev-parse --abbrev-ref HEAD|symbolic-ref --short HEAD)\)$/.test(
    text,
  );
}

function describeDefaultPush(push: Push): StatementPart[][] {
  const { command, branch, remote } = push;
  const isMirror =
    command.countOptions("--mirror") > 0 || getSetting(command, `remote.${remote}.mirror`) === "true";
  if (isMirror || command.countOptions("--all", "--branches") > 0)
    return [["Pushes every branch to ", ...describeRemote(push), ", the default branch included."]];
  if (command.countOptions("--tags") > 0) return [["Pushes every tag to ", ...describeRemote(push), "."]];
  const configuredRefspecs = command.getSettings(`remote.${remote}.push`);
  if (configuredRefspecs.length > 0) return describeRefspecs(push, configuredRefspecs);
  const mode = getSetting(command, "push.default") ?? "simple";
  if (mode === "matching") return describeRefspecs(push, [":"]);
  if (mode === "nothing") return [["Pushes nothing: push.default is set to nothing."]];
  if (branch === undefined)
    return [["Pushes to ", ...describeRemote(push), ". The branch could not be established."]];
  const upstream = getUpstream(push, branch);
  if (mode === "simple" && upstream !== undefined && upstream !== branch)
    return [
      [
        "Git will refuse to push ",
        { name: branch },
        " to ",
        ...describeRemote(push),
        ": its upstream has another name, ",
        { name: upstream },
        ".",
      ],
    ];
  return describeRefspecs(push, [`HEAD:${mode === "current" ? branch : (upstream ?? branch)}`]);
}

/** Returns the name of the upstream of `branch`, if it is on the remote that is pushed to. */
function getUpstream({ command, remote }: Push, branch: string): string | undefined {
  if (getSetting(command, `branch.${branch}.remote`) !== remote) return undefined;
  return getSetting(command, `branch.${branch}.merge`)?.replace("refs/heads/", "");
}

function describeRefspecs(push: Push, refspecs: (string | undefined)[]): StatementPart[][] {
  // `tag NAME` is short for `refs/tags/NAME`.
  const expanded = refspecs.flatMap((refspec, index) =>
    refspec === "tag" && index < refspecs.length - 1
      ? []
      : [refspecs[index - 1] === "tag" ? `refs/tags/${refspec}` : refspec],
  );
  const sentences = expanded.slice(0, MAX_REFSPECS).map((refspec) => describeRefspec(push, refspec));
  if (expanded.length > MAX_REFSPECS)
    sentences.push([`${expanded.length - MAX_REFSPECS} more refspecs were not checked.`]);
  return sentences;
}

function describeRefspec(push: Push, refspec: string | undefined): StatementPart[] {
  const { command, branch } = push;
  const remoteParts = describeRemote(push);
  const isForced =
    refspec?.startsWith("+") || command.countOptions("-f", "--force", "--force-with-lease") > 0;
  const verb = isForced ? "Force-pushes " : "Pushes ";
  const [sourceText = "", destinationText] = refspec?.replace(/^\+/, "").split(":") ?? [];
  if (sourceText === "" && destinationText === "")
    return [verb, "every branch that also exists on ", ...remoteParts, ", the default branch included."];
  const isHead = sourceText === "HEAD" || sourceText === "@";
  const source = isHead ? branch : sourceText.replace(/^(?:refs\/)?heads\//, "");
  const destination =
    destinationText?.replace(/^(?:refs\/)?heads\//, "") ||
    (source && getImplicitDestination(push, source, isHead));
  if (!destination) return [verb, "to ", ...remoteParts, ". The branch could not be established."];
  if (destination.includes("*"))
    return [verb, "every ref that matches ", { name: sourceText }, " to ", ...remoteParts, "."];
  const isTag =
    destination.startsWith("refs/tags/") ||
    (!destinationText && command.repository.resolveRevision(`refs/tags/${source}`) !== undefined);
  // A name that does not exist yet may become a tag, as in `git tag v2 && git push origin v2`.
  const isBranch =
    destinationText !== undefined ||
    source === branch ||
    command.repository.resolveRevision(`refs/heads/${source}`) !== undefined;
  const target = [
    isTag ? "the tag " : destination.startsWith("refs/") || !isBranch ? "the ref " : "the branch ",
    { name: destination.replace("refs/tags/", "") },
  ];
  const suffix = isTag ? "." : `.${describeDefaultBranch(push, destination)}`;
  if (sourceText === "" || command.countOptions("-d", "--delete") > 0)
    return ["Deletes ", ...target, " from ", ...remoteParts, suffix];
  if (source === destination) return [verb, ...target, " to ", ...remoteParts, suffix];
  return [verb, { name: source ?? "HEAD" }, " to ", ...target, " on ", ...remoteParts, suffix];
}

/** A refspec without a destination is mapped by `remote.NAME.push`, or by `push.default=upstream`. */
function getImplicitDestination(push: Push, source: string, isHead: boolean): string {
  const { command, remote } = push;
  if (isHead) return source;
  for (const refspec of command.getSettings(`remote.${remote}.push`)) {
    const [from, to] = refspec.replace(/^\+/, "").replaceAll("refs/heads/", "").split(":");
    if (to && (from === source || from === "*")) return to.replace("*", () => source);
  }
  const usesUpstream = /^(?:upstream|tracking)$/.test(getSetting(command, "push.default") ?? "");
  return (usesUpstream && getUpstream(push, source)) || source;
}

function describeDefaultBranch({ command, remote }: Push, branch: string): string {
  const prefix = `refs/remotes/${remote}/`;
  const remoteHead = command.repository.readSymbolicRef(`${prefix}HEAD`);
  if (remoteHead !== undefined) return remoteHead === prefix + branch ? " That is the default branch." : "";
  // Only a clone records the remote's `HEAD`.
  const isUsualName = [...USUAL_DEFAULT_BRANCHES, getSetting(command, "init.defaultbranch")].includes(branch);
  return isUsualName ? " That is probably the default branch." : "";
}

function describeRemote({ command, remote }: Push): StatementPart[] {
  const pushUrls = command.getSettings(`remote.${remote}.pushurl`);
  const fetchUrls = command.getSettings(`remote.${remote}.url`);
  const urls =
    pushUrls.length > 0
      ? pushUrls.map((url) => rewriteUrl(command, url, "insteadof") ?? url)
      : (fetchUrls.length > 0 ? fetchUrls : [remote]).map(
          (url) => rewriteUrl(command, url, "pushinsteadof") ?? rewriteUrl(command, url, "insteadof") ?? url,
        );
  const name = { name: removeCredentials(remote) };
  if (urls.length === 1 && urls[0] === remote) return [name];
  const urlParts = urls.slice(0, MAX_URLS).flatMap((url) => [", ", { name: removeCredentials(url) }]);
  return [
    name,
    " (",
    ...urlParts.slice(1),
    urls.length > MAX_URLS ? ` and ${urls.length - MAX_URLS} more)` : ")",
  ];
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
