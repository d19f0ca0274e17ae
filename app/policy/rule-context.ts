import type { AssessmentFacts } from "../assessment/assessment.ts";
import { isFlagged } from "../findings/codes.ts";
import type { ApprovalRequest, RawText } from "../protocol/request.ts";

export interface AnalyzedRequest {
  readonly request: ApprovalRequest;
  /** The facts of the request's own text. */
  readonly textFacts: AssessmentFacts;
  /** The facts that include the disk, once that is read. */
  readonly facts: AssessmentFacts;
}

/** What an allow rule for a request is bound to. `extras` and `matchKey` are hash inputs, so their format is persisted. */
export interface RuleContext {
  kind: "command" | "edit" | "tool" | "fetch";
  /** The environment and the tool's other arguments. */
  extras: [variables: unknown[], args: unknown[]];
  hasExtras: boolean;
  /** An injective encoding of the command's text, the tool's name or the host. */
  matchKey: unknown;
  /** Raw: the tool's name or the host. */
  name?: string;
}

/** Tool arguments that limit the agent's wait or output, and do not affect what the command does. */
const IGNORED_ARGUMENT = /^(?:timeout(?:_?ms)?|initial_wait|yield_time_ms|max_output_tokens)$/i;
const FETCH_TOOL = /^web_?fetch$/i;
/** Agents name a tool of an MCP server with this prefix, or with the server's name and a separator. */
const MCP_TOOL = /^mcp[_:]|\w[-/.]\w/;

/** Returns undefined for a request that no allow rule may match. */
export function buildRuleContext({
  request,
  facts,
}: Omit<AnalyzedRequest, "textFacts">): RuleContext | undefined {
  const { subject, env = {}, hook, remote } = request;
  const { risk } = facts;
  if (remote || hook?.unverified || hook?.unknownDirectory || risk === "danger") return undefined;
  const variables = sortEntries(env);
  const allArgs = subject.kind === "tool" ? [] : sortEntries(request.arguments ?? {});
  const args = allArgs.filter(([name]) => !IGNORED_ARGUMENT.test(name));
  const createContext = (kind: RuleContext["kind"], matchKey: unknown, name?: string): RuleContext => ({
    kind,
    extras: [variables, args],
    hasExtras: variables.length + args.length > 0,
    matchKey,
    name,
  });
  if (subject.kind === "shell") return createContext("command", encodeCommandText(subject.text));
  if (subject.kind === "code" || isFlagged(risk)) return undefined;
  if (subject.kind === "edit") return createContext("edit", EDIT_MATCH_KEY);
  if (subject.kind !== "tool") return undefined;
  if (!FETCH_TOOL.test(subject.name))
    return MCP_TOOL.test(subject.name)
      ? createContext("tool", { tool: subject.name }, subject.name)
      : undefined;
  const host = facts.hasMasks ? undefined : getFetchedHost(request.arguments?.url);
  return host === undefined ? undefined : createContext("fetch", { host }, host);
}

/** Returns the facts that rules are matched against: `textFacts`, with each `taskReview` that the disk has added. */
export function addTaskReviews({ facts, textFacts }: Omit<AnalyzedRequest, "request">): AssessmentFacts {
  const { staticCommands } = facts;
  return staticCommands?.some(({ taskReview }) => taskReview) ? { ...textFacts, staticCommands } : textFacts;
}

export const EDIT_MATCH_KEY = { edit: true };

/** Returns the host and port of a plain web URL. */
function getFetchedHost(address: unknown): string | undefined {
  // URL parsers disagree about backslashes, whitespace and user names.
  if (typeof address !== "string" || !/^https?:\/\/[\w.:-]+(?:[/?#][^\s\\]*)?$/i.test(address))
    return undefined;
  return URL.parse(address)?.host;
}

function sortEntries(values: Record<string, unknown>): [string, unknown][] {
  return Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A lone surrogate has no UTF-8 form, and would be hashed as U+FFFD. */
function encodeCommandText(text: RawText): unknown {
  return typeof text === "string" && !text.isWellFormed() ? [text] : Buffer.from(text).toString("base64");
}
