import { matchesCondition } from "../../programs/conditions.ts";
import type { Effect } from "../../programs/program-spec.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import { getPlaceholder, type Invocation, type ShellWord, type Target } from "../graph/model.ts";
import { splitWord } from "../graph/shell-words.ts";
import { getSoleExpansion, resolveStaticText } from "../graph/static-text.ts";
import { selectArguments } from "./argument-selection.ts";
import { getAddressHost, getUrlHost } from "./hosts.ts";
import { findUpstreamSearch, getSearchedNames, getSearchRoots, hasSearchFilter } from "./search.ts";

/** The budget cost of one target: assessing a path takes about as long as parsing this many characters. */
const TARGET_COST = 12;

/** Whether the spec of `invocation` declares its effects. */
export function hasKnownEffects({ commands }: Invocation): boolean {
  return commands.some(({ effects }) => effects !== undefined);
}

/** Records the files that `invocation` reads, writes and deletes, and the hosts that it contacts. */
export function recordEffects(invocation: Invocation, graph: DataFlowGraph): void {
  for (const effect of listEffects(invocation)) {
    for (const word of selectArguments(effect, invocation)) {
      if (effect.access === "contact") recordHost(word, invocation, graph);
      else recordPath(effect, word, invocation, graph);
    }
    if (acceptsSuppliedPaths(effect)) recordSuppliedPaths(effect.access, invocation, graph);
  }
  const { spec, directoryChange } = invocation;
  if (hasKnownEffects(invocation) || spec?.otherArguments === "text" || spec?.wraps) return;
  for (const word of invocation.args) {
    const value = getUrlHost(word);
    if (value) graph.targets.push({ access: "contact", value, invocation, directoryChange });
  }
}

/** Lists the effects whose conditions hold for `invocation`. */
export function listEffects(invocation: Invocation): Effect[] {
  const matching: Effect[] = [];
  for (const [depth, { effects = [] }] of invocation.commands.entries())
    for (const effect of effects) if (matchesCondition(effect, invocation, depth)) matching.push(effect);
  return matching;
}

function acceptsSuppliedPaths({ access, operands, prefix, format }: Effect): boolean {
  return (access === "read" || access === "delete") && operands === "all" && !prefix && !format;
}

function recordPath(
  { access, operands }: Effect,
  value: ShellWord,
  invocation: Invocation,
  graph: DataFlowGraph,
): void {
  const { text } = value;
  if (text === "" || text === "-" || /^[<>]\(/.test(text) || text === getPlaceholder(invocation)) return;
  const searchExtent = operands === "search-roots" ? getSearchExtent(invocation) : undefined;
  graph.targets.push({
    access,
    value,
    invocation,
    directoryChange: invocation.directoryChange,
    searchExtent,
  });
  if (access === "write") graph.writeFile(text, invocation);
}

/** Records the paths that `find` or `echo` supplies to a program such as `rm` or `cat`. */
function recordSuppliedPaths(access: Effect["access"], invocation: Invocation, graph: DataFlowGraph): void {
  const { argumentSource, directoryChange } = invocation;
  if (!argumentSource) return;
  const search = findUpstreamSearch(argumentSource);
  if (search && !graph.consumeBudget(search.args.length, 0, invocation)) return;
  const searchExtent = search && getSearchExtent(search);
  const paths = search
    ? [...getSearchRoots(search), ...(access === "read" ? getSearchedNames(search) : [])]
    : resolveStaticText(argumentSource, graph, invocation).texts.flatMap((text) => splitWord(text, /\S+/g));
  if (graph.consumeBudget(paths.length * TARGET_COST, 0, invocation))
    for (const value of paths)
      graph.targets.push({ access, value, invocation, directoryChange, searchExtent });
}

function getSearchExtent(search: Invocation): Target["searchExtent"] {
  return hasSearchFilter(search) ? "some" : "all";
}

/** Records the host of `address`. The rest of a URL in a variable is omitted, since it may be a secret. */
function recordHost(address: ShellWord, invocation: Invocation, graph: DataFlowGraph): void {
  const host = getAddressHost(address);
  if (!host) return;
  const resolved = getSoleExpansion(host) && resolveStaticText(host, graph, invocation);
  const hosts = resolved?.complete ? resolved.texts.map(getAddressHost) : [host];
  for (const value of hosts)
    graph.targets.push({
      access: "contact",
      value: value ?? host,
      invocation,
      directoryChange: invocation.directoryChange,
    });
}
