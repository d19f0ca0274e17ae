import type { FindingType } from "../../findings/catalog.ts";
import { createFinding, type Finding } from "../../findings/finding.ts";
import type { ScriptAnalysis } from "../../languages/analyzer.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import type { Span } from "../../text/span.ts";
import type { RequestWorkspace } from "../../workspace/disk.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import { defineVariable, type ShellValue } from "../../analysis/graph/shell-state.ts";
import { DiskPathResolver } from "../../analysis/paths/disk-paths.ts";
import { resolveCall } from "./calls.ts";
import { type CallContext, type Definition, MAX_DEFINITIONS, MAX_DEPTH, type Step } from "./definition.ts";
import { applyFileWrite, listFileWrites } from "./earlier-writes.ts";
import { findRemoteWrapper, listParents, mayStartScript } from "./launches.ts";
import { listAncestors, MAX_SCRIPT_BYTES, ScriptFiles } from "./script-files.ts";
import { ShellText } from "./shell-text.ts";

/** The most text that is analyzed for one request. */
const MAX_TOTAL_LENGTH = 1024 * 1024;
/** The most commands that are looked up as a task or a file for one request. */
const MAX_CALLS = 1000;

/** A definition that the request starts, directly or through `caller`. */
export interface FollowedScript extends Definition {
  /** The path relative to the request's directory, if it is below it. */
  displayPath: string;
  caller: FollowedScript | undefined;
  /** The offset of the request's command that leads to it. */
  requestOffset: number;
}

export interface FollowResult {
  /** Each comes before the scripts that it starts. */
  scripts: FollowedScript[];
  /** What was not followed, by the step that starts it. The key of the request itself is undefined. */
  findings: Map<Step | undefined, Finding[]>;
}

/** Analyzes one step. It is called again if a sourced file turns out to define variables that the step uses. */
export type StepAnalyzer = (step: Step, script: FollowedScript) => ScriptAnalysis | undefined;

/** Follows the shell script `text` into the tasks and files that it starts. Nothing is executed. */
export function followScripts(
  text: string,
  graph: DataFlowGraph,
  workspace: RequestWorkspace,
  analyzeStep: StepAnalyzer,
): FollowResult {
  const follower = new ScriptFollower(workspace, analyzeStep);
  follower.followText(follower.createShellText(text, graph, workspace.cwd, new Map()));
  return { scripts: follower.scripts, findings: follower.findings };
}

class ScriptFollower {
  readonly scripts: FollowedScript[] = [];
  readonly findings: FollowResult["findings"] = new Map();
  readonly #files: ScriptFiles;
  readonly #home: string;
  readonly #analyzeStep: StepAnalyzer;
  /** The variables that each followed script leaves set, by its identity. */
  readonly #variablesByKey = new Map<string, ReadonlyMap<string, ShellValue>>();
  #remainingLength = MAX_TOTAL_LENGTH;
  /** An earlier command that may replace or create any file, such as `git pull`. */
  #treeChange: Invocation | undefined;
  #callCount = 0;
  #isStopped = false;

  constructor({ disk, cwd, home }: RequestWorkspace, analyzeStep: StepAnalyzer) {
    this.#files = new ScriptFiles(disk, cwd);
    this.#home = home;
    this.#analyzeStep = analyzeStep;
  }

  createShellText(
    text: string,
    graph: DataFlowGraph,
    cwd: string,
    variables: ReadonlyMap<string, ShellValue>,
  ): ShellText {
    const findRepositoryRoot = (directory: string): string | undefined =>
      listAncestors(this.#files.resolvePath("", directory)).find((ancestor) =>
        this.#files.exists(`${ancestor}/.git`),
      );
    return new ShellText(
      text,
      graph,
      new DiskPathResolver(graph, { cwd, home: this.#home, findRepositoryRoot }),
      variables,
    );
  }

  /** Follows the invocations of `shellText` in order, and returns the variables that its sourced files define. */
  followText(shellText: ShellText, caller?: FollowedScript, step?: Step): Map<string, ShellValue> {
    const { graph } = shellText;
    const sourcedVariables = new Map<string, ShellValue>();
    const writes = listFileWrites(graph).sort((a, b) => b.target.value.start - a.target.value.start);
    const taskInvocations = new Set<Invocation>();
    // A function may be called after any write, so its body comes last.
    const getPosition = (invocation: Invocation): number =>
      shellText.isInFunction(invocation)
        ? Number.MAX_SAFE_INTEGER
        : Math.max(...[invocation, ...listParents(invocation)].map(({ start }) => start));
    const positioned = graph.invocations.map((invocation) => ({
      invocation,
      position: getPosition(invocation),
    }));
    const applyWritesBefore = (position: number): void => {
      while ((writes.at(-1)?.target.value.start ?? Infinity) < position && !this.#files.isExpired())
        applyFileWrite(writes.pop()!, shellText, this.#files);
    };
    for (const { invocation, position } of positioned.sort((a, b) => a.position - b.position)) {
      if (this.#isStopped) break;
      applyWritesBefore(position);
      if (listParents(invocation).some((parent) => taskInvocations.has(parent))) continue;
      const report: CallContext["report"] = (type, subject, detail) =>
        this.#report(type, subject, detail, invocation, step);
      if (mayStartScript(invocation, graph) && (this.#files.isExpired() || ++this.#callCount > MAX_CALLS)) {
        report(this.#files.isExpired() ? "script-timeout" : "script-limit", invocation.program.text);
        break;
      }
      const { definitions, isTask } = resolveCall({
        invocation,
        shellText,
        caller,
        files: this.#files,
        report,
      });
      if (isTask && definitions.length > 0) taskInvocations.add(invocation);
      if (definitions.length > 0 && this.#treeChange)
        this.#report(
          "script-may-change",
          describeCommand(this.#treeChange),
          undefined,
          { start: 0, end: 0 },
          undefined,
        );
      for (const definition of definitions) {
        const variables = this.#followDefinition(
          definition,
          caller,
          caller?.requestOffset ?? invocation.start,
          report,
        );
        for (const [name, value] of invocation.name === "source" ? variables : []) {
          sourcedVariables.set(name, value);
          if (graph.variables.get(name)?.from.length === 0) defineVariable(graph, name, value);
        }
      }
      if (hasBehavior(invocation, "changes-working-tree") && !findRemoteWrapper(invocation))
        this.#treeChange = invocation;
    }
    applyWritesBefore(Infinity);
    return sourcedVariables;
  }

  #report(
    type: FindingType,
    subject: string,
    detail: string | undefined,
    { start, end }: Span,
    step: Step | undefined,
  ): void {
    // After `git clone` or `tar -x`, a file that is missing now will exist when it runs.
    let actualType = type === "script-missing" && this.#treeChange ? "script-created" : type;
    // Code usually computes the path of a tool. Its imports are not read either, so this is no more than a note.
    if (type === "script-computed" && step && step.language !== "bash")
      actualType = "script-computed-in-code";
    const findings = this.findings.get(step) ?? [];
    if (
      !findings.some((finding) => finding.type === actualType && finding.subject === subject) &&
      findings.length <= MAX_DEFINITIONS
    )
      findings.push(createFinding(actualType, { subject, detail, start, end }));
    this.findings.set(step, findings);
    this.#isStopped ||= type === "script-timeout";
  }

  /** Returns the variables that `definition` leaves set. */
  #followDefinition(
    definition: Definition,
    caller: FollowedScript | undefined,
    requestOffset: number,
    report: CallContext["report"],
  ): ReadonlyMap<string, ShellValue> {
    const { name, path, steps } = definition;
    const callers = listCallers(caller);
    const key = getIdentity(definition);
    const knownVariables = this.#variablesByKey.get(key);
    if (knownVariables) {
      if (callers.some((other) => other.path === path && other.name === name)) report("script-cycle", name);
      return knownVariables;
    }
    const variables = new Map<string, ShellValue>();
    if (this.#isStopped) return variables;
    const length = steps.reduce((sum, { text }) => sum + text.length, 0);
    const isOverLimit =
      callers.length >= MAX_DEPTH || this.scripts.length >= MAX_DEFINITIONS || length > this.#remainingLength;
    if (isOverLimit || this.#files.isExpired() || steps.some(({ text }) => text.length > MAX_SCRIPT_BYTES)) {
      report(
        isOverLimit ? "script-limit" : this.#files.isExpired() ? "script-timeout" : "script-too-large",
        name,
      );
      this.#isStopped ||= this.scripts.length >= MAX_DEFINITIONS;
      return variables;
    }
    this.#remainingLength -= length;
    this.#variablesByKey.set(key, variables);
    const script: FollowedScript = {
      ...definition,
      displayPath: this.#files.getDisplayPath(path),
      caller,
      requestOffset,
    };
    this.scripts.push(script);
    for (const [index, step] of steps.entries()) {
      if (index > 0 && this.#files.isExpired()) {
        report("script-timeout", name);
        script.steps = steps.slice(0, index);
        break;
      }
      for (const [variable, value] of this.#followStep(step, script)) variables.set(variable, value);
    }
    return variables;
  }

  #followStep(step: Step, script: FollowedScript): Map<string, ShellValue> {
    const graph = this.#analyzeStep(step, script)?.graph;
    if (!graph) return new Map();
    const { shellState } = script;
    graph.scriptPath = shellState.sourcePath;
    const unsetNames = [...graph.variables].filter(([, { from }]) => from.length === 0).map(([name]) => name);
    const shellText = this.createShellText(step.text, graph, script.cwd, shellState.variables);
    const sourcedVariables = this.followText(shellText, script, step);
    const usedVariables = [...sourcedVariables].filter(([name]) => unsetNames.includes(name));
    if (usedVariables.length > 0) {
      script.shellState = { ...shellState, variables: new Map([...shellState.variables, ...usedVariables]) };
      this.#analyzeStep(step, script);
    }
    return new Map([...sourcedVariables, ...(script.kind === "file" ? shellText.listVariables() : [])]);
  }
}

/** Lists `script` and the scripts that led to it, innermost first. */
export function listCallers(script: FollowedScript | undefined): FollowedScript[] {
  return script ? [script, ...listCallers(script.caller)] : [];
}

/** Two definitions with the same identity do the same, so only the first is shown. */
function getIdentity({ name, path, cwd, steps, shellState: { args, variables } }: Definition): string {
  const shellTexts = steps.filter(({ language }) => language === "bash").map(({ text }) => text);
  const usedVariables = [...variables].filter(([variable]) =>
    shellTexts.some((text) => text.includes(`$${variable}`) || text.includes(`\${${variable}`)),
  );
  const usedArgs = shellTexts.some((text) => /\$\{?[1-9@*]/.test(text)) ? args : [];
  return JSON.stringify([name, path, cwd, steps, usedArgs, usedVariables]);
}

function describeCommand({ name, subcommands, operands, spec }: Invocation): string {
  const verb = spec?.subcommands && (subcommands[0] ?? operands[0]);
  return verb ? `${name} ${verb.text}` : name;
}
