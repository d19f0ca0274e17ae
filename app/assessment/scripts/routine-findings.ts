import type { FindingCode } from "../../findings/codes.ts";
import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import { findProgramSpec } from "../../programs/registry.ts";
import { getBaseName } from "../../text/paths.ts";
import { type DataFlowGraph, POSITIONAL_VARIABLE } from "../../analysis/graph/data-flow-graph.ts";
import { findUpstreamNodes } from "../../analysis/graph/flows.ts";
import type { Definition } from "./definition.ts";

/** The notes that say something about a followed script that its text does not make obvious. */
const KEPT_NOTES: readonly FindingCode[] = ["delete", "installs", "uploads", "script-not-followed"];
/** Layout that would be suspicious in a command, but is common in a source file. It is still shown folded. */
const LAYOUT_CODES: readonly FindingCode[] = ["padding", "split-padding"];
const SEARCH_PATH_VARIABLE = /^(?:PATH|PYTHONHOME|(?:DY)?LD_LIBRARY_PATH|PERL5LIB)$/;
/** `$CC`, or `${PYTHON:-python3}`. */
const VARIABLE_REFERENCE = /^\$\{?([a-z_]\w*)(?:\[@\])?(?::?-[\w./-]*)?\}?$/i;

/** Removes the findings of a followed `text` that describe what a project's scripts routinely and harmlessly do. */
export function omitRoutineFindings(
  findings: Finding[],
  { name, kind }: Definition,
  text: string,
  graph: DataFlowGraph | undefined,
): Finding[] {
  // A build tool's wrapper, such as `gradlew`, exists to find and start that tool.
  const isToolWrapper = kind === "file" && findProgramSpec(getBaseName(name))?.rules?.forms !== undefined;
  return findings.flatMap((finding) => {
    const { type, code, severity, subject = "" } = finding;
    if (severity === "note") return KEPT_NOTES.includes(code) ? finding : [];
    if (LAYOUT_CODES.includes(code)) return [];
    if (type === "sets-loader-variable" && SEARCH_PATH_VARIABLE.test(subject)) return [];
    if (type === "unknown-program" && graph && isConfigurableProgram(subject, graph)) return [];
    if (isToolWrapper && (code === "unknown-program" || code === "unknown-code")) return [];
    // With `set -u`, the shell exits instead of expanding an unset variable to nothing.
    if (
      type === "deletes-vital-if-unset" &&
      /^set +(?:-[a-z]*u|-o +nounset)/m.test(text.slice(0, finding.start))
    )
      return attachSpan(createFinding("deletes-directory", { subject }), finding);
    return finding;
  });
}

/** Whether the program `word` is the user's choice of a tool, as `$CC` is, and not text that the script computes. */
function isConfigurableProgram(word: string, graph: DataFlowGraph): boolean {
  const name = VARIABLE_REFERENCE.exec(word)?.[1];
  const variable = name === undefined ? undefined : graph.variables.get(name);
  if (!variable) return false;
  return [...findUpstreamNodes([variable])].every((node) => {
    if (node.kind === "call")
      return node.name === "which" || (node.name === "command" && node.options.has("-v"));
    return node.kind !== "stream" || (node.path === undefined && node.variable !== POSITIONAL_VARIABLE);
  });
}
