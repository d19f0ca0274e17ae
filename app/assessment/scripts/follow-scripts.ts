import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import { defineVariable, type ShellValue } from "../../analysis/graph/shell-state.ts";
import type { FindingType } from "../../findings/catalog.ts";
import { createFinding, type Finding } from "../../findings/finding.ts";
import type { Pin } from "../../protocol/request-facts.ts";
import type { Span } from "../../text/span.ts";
import { type FollowOutcome, ScriptWalk } from "../script-walk.ts";
import { type ResolvedPaths, ShellText } from "../shell-text.ts";
import { WalkContext } from "../walk-context.ts";
import { listVariables } from "./call-arguments.ts";
import { resolveCall } from "./calls.ts";
import { type CallContext, type Definition, MAX_DEFINITIONS, MAX_DEPTH, type Step } from "./definition.ts";
import { getIdentity, isSpelledOut } from "./definition-identity.ts";
import { findEarlierCheckout } from "./earlier-checkouts.ts";
import { FilePinner } from "./file-pins.ts";
import { listHookRepositories, pinGitPrograms } from "./git-hooks.ts";
import { findPinnedFiles, listParents, mayStartScript } from "./launches.ts";
import { resolveScriptFile } from "./script-file.ts";
import { PinCollector } from "./script-pins.ts";
import { MAX_SCRIPT_BYTES, ScriptFiles } from "./script-files.ts";

/** The most text that is analyzed for one request. */
const MAX_TOTAL_LENGTH = 1024 * 1024;
/** The most commands that are looked up as a task or a file for one request. */
const MAX_CALLS = 1000;

/** These leave the other definitions of the same call as certain as they are. */
const LOCAL_PROBLEMS: ReadonlySet<FindingType> = new Set([
  "task-missing",
  "task-repeated",
  "task-value-computed",
]);

/** A definition that the request starts, directly or through `caller`. */
export interface FollowedScript extends Definition {
  /** The path relative to the request's directory, if it is below it. */
  displayPath: string;
  caller: FollowedScript | undefined;
  /** The words of each command in the request's own text that leads to it. A computed word is undefined. */
  starters: (string | undefined)[][];
  /** The paths that were consulted to resolve the call that starts it. */
  sourcePaths: string[];
}

type SourcedDefinition = Definition & Pick<FollowedScript, "sourcePaths">;

export interface FollowResult {
  /** Each comes before the scripts that it starts. */
  scripts: FollowedScript[];
  /** What was not followed, by the step that starts it. The key of the request itself is undefined. */
  findings: Map<Step | undefined, Finding[]>;
  /** The request's programs that a package manager will not start, since a script has the same name. */
  replacedInvocations: Invocation[];
  pins: Pin[];
}

/** Analyzes one step. It is called again if a sourced file turns out to define variables that the step uses. */
export type StepAnalyzer = (step: Step, script: FollowedScript) => DataFlowGraph | undefined;

/** One text that is being walked. */
interface Frame {
  shellText: ShellText;
  script?: FollowedScript;
  step?: Step;
  /** The variables that its sourced files define. */
  sourcedVariables: Map<string, ShellValue>;
  /** The invocations that run a task. What their arguments seem to start is not followed. */
  taskInvocations: Set<Invocation>;
}

/** Walks the shell script `text` of a request, and the tasks and files that it starts. Nothing is executed. */
export function followScripts(
  context: WalkContext,
  text: string,
  graph: DataFlowGraph,
  variables: ReadonlyMap<string, ShellValue>,
  analyzeStep: StepAnalyzer,
): FollowResult {
  const pins = new PinCollector(context);
  const follower = new ScriptFollower(context, analyzeStep, pins);
  const { replacedInvocations: launchers } = follower.walkText(
    new ShellText(context, text, graph, context.workspace.cwd, variables),
  );
  const replacedInvocations = graph.invocations.filter(({ parent }) => parent && launchers.has(parent));
  pins.addScripts(follower);
  return {
    scripts: follower.scripts,
    findings: follower.findings,
    replacedInvocations,
    pins: pins.listPins(),
  };
}

class ScriptFollower {
  readonly scripts: FollowedScript[] = [];
  readonly findings: FollowResult["findings"] = new Map();
  readonly #context: WalkContext;
  readonly #files: ScriptFiles;
  readonly #analyzeStep: StepAnalyzer;
  readonly #pins: PinCollector;
  /** Set if it follows a git hook: pins the files as the request's commands leave them. */
  readonly #requestPinner: FilePinner | undefined;
  readonly #filePinner: FilePinner;
  readonly #scriptsByIdentity = new Map<string, FollowedScript>();
  readonly #runningScripts = new Set<FollowedScript>();
  readonly #graphs = new Map<Step, DataFlowGraph | undefined>();
  #remainingLength = MAX_TOTAL_LENGTH;
  #callCount = 0;
  #reportCount = 0;
  #isStopped = false;
  #starter: (string | undefined)[] = [];

  constructor(
    context: WalkContext,
    analyzeStep: StepAnalyzer,
    pins: PinCollector,
    requestPinner?: FilePinner,
  ) {
    this.#pins = pins;
    this.#requestPinner = requestPinner;
    this.#filePinner = requestPinner ?? new FilePinner(context, pins);
    this.#context = context;
    this.#files = new ScriptFiles(context.overlay, context.realCwd);
    this.#analyzeStep = analyzeStep;
  }

  walkText(
    shellText: ShellText,
    script?: FollowedScript,
    step?: Step,
  ): Frame & Pick<ScriptWalk, "replacedInvocations"> {
    const context = this.#context;
    const frame: Frame = { shellText, script, step, sourcedVariables: new Map(), taskInvocations: new Set() };
    const walk = new ScriptWalk(context, shellText, {
      followInvocation: (invocation, directories) => {
        const outcome = this.#followInvocation(frame, invocation, directories);
        if (
          outcome === "none" &&
          !listParents(invocation).some((parent) => frame.taskInvocations.has(parent))
        )
          for (const path of directories.paths)
            this.#filePinner.pinScriptArguments(invocation, shellText, path);
        return outcome;
      },
      pinHooks: (invocation, directories) => this.#pinHooks(shellText, invocation, directories),
    });
    const outerStep = context.step;
    context.step = step;
    walk.walkText();
    context.step = outerStep;
    return { ...frame, replacedInvocations: walk.replacedInvocations };
  }

  /** Hooks are followed only for their pins, so what they do is kept apart from the request's own operations. */
  #pinHooks(shellText: ShellText, invocation: Invocation, directories: ResolvedPaths): void {
    const context = this.#context;
    for (const repository of listHookRepositories(context, shellText, invocation, directories)) {
      const paths = pinGitPrograms(context, this.#pins, invocation, repository);
      if (paths.length === 0 || this.#requestPinner) continue;
      for (const path of paths) {
        const hookContext = new WalkContext(context.workspace, context.pathContext);
        const follower = new ScriptFollower(hookContext, this.#analyzeStep, this.#pins, this.#filePinner);
        follower.#followHook(path, repository.rootPath);
        this.#pins.addScripts(follower);
        for (const { text } of follower.scripts.flatMap(({ steps }) => steps))
          context.definitionTexts.add(text);
        if (follower.#isStopped || context.disk.isExpired())
          this.#pins.addUnknownFile(path, "could not be followed to its end");
      }
    }
  }

  #followHook(path: string, cwd: string): void {
    const report = (): void => {};
    const context = { files: this.#files, cwd, report, variables: new Map() };
    const definitions = resolveScriptFile({ path, args: [] }, context);
    const sourcePaths = this.#takeSourcePaths();
    for (const definition of definitions)
      this.#followDefinition({ ...definition, sourcePaths }, undefined, report, false);
  }

  /** Returns the paths that the latest call consulted, and records it if an earlier command may replace one. */
  #takeSourcePaths(): string[] {
    const paths = [...new Set(this.#files.readPaths.splice(0))];
    for (const path of paths) {
      this.#requestPinner?.checkEarlierChanges(path);
      const command = findEarlierCheckout(this.#context, path);
      if (command) this.#pins.addUnknownFile(path, `may be changed by ${command} first`);
    }
    return paths;
  }

  #followInvocation(
    frame: Frame,
    invocation: Invocation,
    { paths, certainty }: ResolvedPaths,
  ): FollowOutcome {
    const { shellText, script: caller, step, taskInvocations } = frame;
    const { graph } = shellText;
    const isLaunch = mayStartScript(invocation, graph);
    const pinnedFiles = findPinnedFiles(invocation);
    if (pinnedFiles)
      for (const path of paths)
        this.#filePinner.pinProjectFiles(pinnedFiles, this.#files.resolvePath("", path));
    if (
      this.#isStopped ||
      (!isLaunch && invocation.program.isStatic) ||
      listParents(invocation).some((parent) => taskInvocations.has(parent))
    )
      return "none";
    if (!caller)
      this.#starter = [invocation.program, ...invocation.args].map(({ text, isStatic }) =>
        isStatic ? text : undefined,
      );
    let isUncertain = false;
    const report: CallContext["report"] = (type, subject, detail) => {
      isUncertain ||= !LOCAL_PROBLEMS.has(type);
      this.#report(type, subject, detail, invocation, step);
    };
    if (isLaunch && ++this.#callCount > MAX_CALLS) {
      report("script-limit", invocation.program.text);
      this.#isStopped = true;
      return "partial";
    }
    const reportCount = this.#reportCount;
    const { opaqueCommands, overlay } = this.#context;
    const isCertain =
      opaqueCommands.length === 0 && certainty === "exact" && !overlay.hasChangedName("package.json");
    const directories = [
      ...paths.map((path) => (path.includes("\0") ? undefined : path)),
      ...(certainty === "unknown" ? [undefined] : []),
    ];
    const calls = [...new Set(directories)].map((directory) =>
      resolveCall({ invocation, shellText, directory, caller, files: this.#files, pins: this.#pins, report }),
    );
    const sourcePaths = this.#takeSourcePaths();
    const definitions = calls.flatMap((call) => call.definitions);
    if (definitions.length === 0) return "none";
    // What was not understood may run before the definitions, or change them.
    if (isUncertain) this.#context.recordOpaqueCommand(invocation.name);
    const isTask = calls.every((call) => call.isTask);
    if (isTask) taskInvocations.add(invocation);
    const treeChange = this.#context.treeChange;
    if (treeChange) this.#report("script-may-change", treeChange, undefined, { start: 0, end: 0 }, undefined);
    for (const definition of definitions) {
      const isSourced = invocation.name === "source";
      const { variables, changesDirectory } = this.#followDefinition(
        { ...definition, sourcePaths },
        caller,
        report,
        isSpelledOut(definition, invocation, graph),
      );
      if (!isSourced) continue;
      shellText.hasUncertainDirectory ||= changesDirectory;
      shellText.words.clearCache();
      for (const [name, value] of variables) {
        frame.sourcedVariables.set(name, value);
        const inherited = definition.shellState.variables;
        const isChanged = !inherited.has(name) || inherited.get(name) !== value;
        const valueCount = graph.variables.get(name)?.from.length;
        if (valueCount === 0 || (valueCount && isChanged)) defineVariable(graph, name, value);
      }
    }
    // An install does more than run its scripts, and code does more than its reader finds.
    const isComplete =
      this.#reportCount === reportCount &&
      calls.every((call) => !call.isPartial) &&
      definitions.every(({ steps }) => steps.every(({ language }) => language === "bash"));
    if (
      isTask &&
      isCertain &&
      invocation.args.every(({ isStatic }) => isStatic) &&
      definitions.some(({ kind }) => kind === "script") &&
      isComplete
    )
      return "replaced";
    return isComplete ? "complete" : "partial";
  }

  #report(
    type: FindingType,
    subject: string,
    detail: string | undefined,
    { start, end }: Span,
    step: Step | undefined,
  ): void {
    // After `git clone` or `tar -x`, a file that is missing now will exist when it runs.
    let actualType = type === "script-missing" && this.#context.treeChange ? "script-created" : type;
    // Code usually computes the path of a tool. Its imports are not read either, so this is no more than a note.
    if (type === "script-computed" && step && step.language !== "bash")
      actualType = "script-computed-in-code";
    this.#reportCount += Number(type !== "script-may-change");
    const findings = this.findings.get(step) ?? [];
    if (
      !findings.some((finding) => finding.type === actualType && finding.subject === subject) &&
      findings.length <= MAX_DEFINITIONS
    )
      findings.push(createFinding(actualType, { subject, detail, start, end }));
    this.findings.set(step, findings);
    this.#isStopped ||= type === "script-timeout";
  }

  /** Returns what `definition` leaves set if it is sourced. With `skipsWalk`, it is only analyzed. */
  #followDefinition(
    definition: SourcedDefinition,
    caller: FollowedScript | undefined,
    report: CallContext["report"],
    skipsWalk: boolean,
  ): { variables: Map<string, ShellValue>; changesDirectory: boolean } {
    const result = { variables: new Map<string, ShellValue>(), changesDirectory: false };
    const { name, path } = definition;
    const knownScript = this.#scriptsByIdentity.get(getIdentity(definition));
    const isCycle = knownScript !== undefined && this.#runningScripts.has(knownScript);
    if (isCycle && listCallers(caller).some((other) => other.path === path && other.name === name))
      report("script-cycle", name);
    const script = isCycle ? undefined : (knownScript ?? this.#addScript(definition, caller, report));
    if (!script) return result;
    if (script.starters.at(-1) !== this.#starter) script.starters.push(this.#starter);
    this.#runningScripts.add(script);
    for (const [index, step] of script.steps.entries()) {
      if (!knownScript && index > 0 && this.#files.isExpired()) {
        report("script-timeout", name);
        script.steps = script.steps.slice(0, index);
        break;
      }
      if (!this.#graphs.has(step)) this.#graphs.set(step, this.#analyzeStep(step, script));
      const graph = this.#graphs.get(step);
      if (!graph || skipsWalk) continue;
      const { shellState } = script;
      const unsetNames = [...graph.variables]
        .filter(([, { from }]) => from.length === 0)
        .map(([variable]) => variable);
      const shellText = new ShellText(
        this.#context,
        step.text,
        graph,
        script.cwd,
        definition.shellState.variables,
      );
      const { sourcedVariables } = this.walkText(shellText, script, step);
      const usedVariables = [...sourcedVariables].filter(([variable]) => unsetNames.includes(variable));
      if (usedVariables.length > 0) {
        script.shellState = {
          ...shellState,
          variables: new Map([...shellState.variables, ...usedVariables]),
        };
        this.#analyzeStep(step, script);
      }
      result.changesDirectory ||= graph.directoryChange !== undefined;
      for (const entry of [...sourcedVariables, ...(script.kind === "file" ? listVariables(shellText) : [])])
        result.variables.set(...entry);
    }
    this.#runningScripts.delete(script);
    return result;
  }

  /** Returns undefined if a limit is exceeded. */
  #addScript(
    definition: SourcedDefinition,
    caller: FollowedScript | undefined,
    report: CallContext["report"],
  ): FollowedScript | undefined {
    const { name, path, steps } = definition;
    if (this.#isStopped) return undefined;
    const length = steps.reduce((sum, { text }) => sum + text.length, 0);
    const isOverLimit =
      this.#runningScripts.size >= MAX_DEPTH ||
      this.scripts.length >= MAX_DEFINITIONS ||
      length > this.#remainingLength;
    if (isOverLimit || this.#files.isExpired() || steps.some(({ text }) => text.length > MAX_SCRIPT_BYTES)) {
      report(
        isOverLimit ? "script-limit" : this.#files.isExpired() ? "script-timeout" : "script-too-large",
        name,
      );
      this.#isStopped ||= this.scripts.length >= MAX_DEFINITIONS;
      return undefined;
    }
    this.#remainingLength -= length;
    const script = { ...definition, displayPath: this.#files.getDisplayPath(path), caller, starters: [] };
    this.#scriptsByIdentity.set(getIdentity(definition), script);
    this.scripts.push(script);
    return script;
  }
}

/** Lists `script` and the scripts that led to it, innermost first. */
function listCallers(script: FollowedScript | undefined): FollowedScript[] {
  return script ? [script, ...listCallers(script.caller)] : [];
}
