// Assesses the paths in inline code, and in arguments for which no spec declares an effect.
import { createFinding, type Finding } from "../../findings/finding.ts";
import { getInnermostCommand, getOptionValues } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { getAnalyzedLanguage } from "../../text/language-names.ts";
import type { CommandSpec } from "../../programs/program-spec.ts";
import { hasKnownEffects } from "../effects/effects.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { Invocation, ShellWord } from "../graph/model.ts";
import type { PathCandidates } from "../paths/path-candidates.ts";
import type { PathContext } from "../paths/path-normalization.ts";
import { APPROVAL_CODES, assessPath } from "../paths/path-rules.ts";

const QUOTED_PATH = /["']((?:[\w./~$-]|(?<=Application) ){4,300})(?=["'])/g;
/** How far from a path in code the call that uses it is looked for. */
const CALL_DISTANCE = 60;
const CODE_WRITE_PATTERN =
  /,\s?(?:mode=)?["'](?:[wax]b?\+?|rb?\+|>>?)["']|\b(?:write_(?:text|bytes)|(?:write|append|copy)File|writeTextFile|(?:File|Bun|IO)\.write|file_put_contents|unlink|os\.(?:remove|replace)|rmSync|rename|shutil\.|(?:Set|Add)-Content|Out-File|Remove-Item)/;
const CODE_READ_PATTERN = /\b(?:open|read\w*|require|load\w*|exists\w*|file_get_contents)\(|Get-Content/;
const MESSAGE_OPTIONS = ["-m", "-am", "--message"];

export interface PathAssessment {
  value: ShellWord;
  /** The invocation that is given `value`. */
  invocation: Invocation | undefined;
  findings: Finding[];
}

/** Assesses the arguments that no effect selects. `assessedEnds` holds the end offsets of those that one does. */
export function assessOtherArguments(
  invocation: Invocation,
  assessedEnds: Set<number>,
  candidates: PathCandidates,
): PathAssessment[] {
  const { spec } = invocation;
  if (spec?.otherArguments || spec?.wraps?.operands === "command") return [];
  const messages = new Set(getOptionValues(invocation, MESSAGE_OPTIONS));
  const mayOpenOperands = !hasKnownEffects(invocation) && !(spec && mayWrapCommand(spec));
  const isReader =
    getInnermostCommand(invocation).readOnly !== undefined || hasBehavior(invocation, "preserves-files");
  return invocation.args
    .filter(
      (word) =>
        !assessedEnds.has(word.end) && !word.isReparsed && !messages.has(word) && mayBePath(word.text),
    )
    .map((value) => {
      const mayBeOpened = mayOpenOperands && !value.text.startsWith("-") && !value.text.includes("://");
      const findings = candidates
        .listCandidates(value)
        .flatMap((text) => assessMention(text, candidates.getContextAfter(invocation.directoryChange)))
        .map((finding) => (isReader ? finding : toSettingsMention(finding)))
        .filter(({ code }) => mayBeOpened || APPROVAL_CODES.includes(code))
        .map((finding) => ({ ...finding, subject: value.text }));
      return { value, findings, invocation };
    });
}

export function assessPathsInCode(
  { executions }: DataFlowGraph,
  candidates: PathCandidates,
): PathAssessment[] {
  return executions
    .filter(({ language }) => language !== "shell" && language !== "awk" && !getAnalyzedLanguage(language))
    .flatMap(({ texts, executor }) =>
      texts.map((value) => {
        const offsetsByPath = new Map(
          Array.from(value.text.matchAll(QUOTED_PATH), (match) => [match[1]!, match.index]),
        );
        const codeWrites = CODE_WRITE_PATTERN.test(value.text);
        const findings = [...offsetsByPath].flatMap(([path, offset]) =>
          assessMention(path, candidates.getContextAfter(executor?.directoryChange)).map((finding) => {
            if (finding.type !== "agent-settings-read") return finding;
            const call = value.text.slice(
              Math.max(0, offset - CALL_DISTANCE),
              offset + path.length + CALL_DISTANCE,
            );
            if (CODE_WRITE_PATTERN.test(call))
              return createFinding("agent-settings", { subject: path, operation: "possible-write" });
            return !codeWrites && CODE_READ_PATTERN.test(call) ? finding : toSettingsMention(finding);
          }),
        );
        return { value, findings, invocation: executor };
      }),
    );
}

/** Raises a read of an agent's settings to a caution, for a program that may also change the file. */
export function toSettingsMention(finding: Finding): Finding {
  return finding.type === "agent-settings-read"
    ? createFinding("agent-settings-mention", { subject: finding.subject })
    : finding;
}

function mayWrapCommand({ wraps, subcommands = [], interpreter }: CommandSpec): boolean {
  return wraps !== undefined || (!interpreter && subcommands.some(mayWrapCommand));
}

function mayBePath(text: string): boolean {
  return /[./$]/.test(text) && (!/\s/.test(text) || /^[/~$]/.test(text));
}

/** Assesses `text` as a path with unknown access. A credential file is assumed to be read. */
function assessMention(text: string, pathContext: PathContext): Finding[] {
  return assessPath(text.replace(/^[\w-]+[=:]/, ""), "read", pathContext).map((finding) =>
    finding.type === "credential-file" ? finding : { ...finding, operation: "mention" },
  );
}
