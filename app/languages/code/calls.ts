import type { FlowNode } from "../../analysis/graph/model.ts";
import {
  type Call,
  type CallSpec,
  type CallTable,
  getArgument,
  getOption,
  isEnabled,
  type Parameter,
} from "./call-spec.ts";
import type { EffectRecorder } from "./effect-recorder.ts";
import { createOpaque, extendName, getStaticText, joinValues, listWords, type Value } from "./values.ts";

/** Records the effects that `table` declares for `call`, and returns its result. */
export function recordCall(call: Call, table: CallTable, recorder: EffectRecorder): Value {
  const { callee, args, keywords, label, span } = call;
  const spec = table(callee.name ?? "").find(({ when }) => when?.(call) ?? true);
  const operands = [...args, ...keywords.values()];
  const inputs: FlowNode[] = listWords([callee, ...operands]);
  const result = createOpaque(label, span, inputs, spec?.origin);
  const name = spec?.resultName ?? extendName(callee.name, "()");
  if (!spec) {
    for (const operand of operands) recorder.mentionPath(operand);
    return { ...result, name };
  }
  // A response does not contain the request, and so does not carry its credentials.
  if (spec.contacts) inputs.length = 0;
  inputs.push(
    ...recordFileEffects(spec, call, result, recorder),
    ...recordProcessEffects(spec, call, recorder),
  );
  recordOtherEffects(spec, call, recorder);
  return { name, ...(spec.returns?.(call) ?? result), ...(spec.resultName && { name }) };
}

/** Lists the argument for `parameter`, or its items if it is a list. */
function listArguments(call: Call, parameter: Parameter | undefined, recorder: EffectRecorder): Value[] {
  const value = getArgument(call, parameter);
  if (!value?.items) return value ? [value] : [];
  return recorder.consumeBudget(value.items, call.span) ? value.items : [];
}

/** Returns the contents of the files that `call` reads. */
function recordFileEffects(spec: CallSpec, call: Call, result: Value, recorder: EffectRecorder): FlowNode[] {
  const list = (parameter?: Parameter): Value[] => listArguments(call, parameter, recorder);
  const mode = getArgument(call, spec.mode);
  const onlyReads =
    spec.mode !== undefined && (!mode || /^[rbtsU]*$|O_RDONLY/.test(getStaticText(mode) ?? mode.name ?? "w"));
  const contents = [...list(spec.reads), ...(onlyReads ? list(spec.writes) : [])].map((path) =>
    recorder.readFile(path),
  );
  const content = getArgument(call, spec.content) ?? result;
  const writeOptions = {
    content: content.word,
    replacesContent: replacesContent(spec, call),
    movedFrom: getArgument(call, spec.moves),
  };
  if (!onlyReads) for (const path of list(spec.writes)) recorder.writeFile(path, writeOptions);
  const isRecursive =
    spec.recursive === true || isEnabled(getArgument(call, spec.recursive ? [spec.recursive] : []));
  for (const path of list(spec.deletes))
    recorder.deletePath(spec.isFiltered?.(call) ? { ...path, isFiltered: true } : path, isRecursive);
  for (const path of list(spec.moves)) recorder.movePath(path);
  for (const path of list(spec.changesDirectory)) recorder.changeDirectory(path);
  return contents;
}

function replacesContent({ keepsContent, mode }: CallSpec, call: Call): boolean {
  if (keepsContent === true || (keepsContent && isEnabled(getOption(call, keepsContent)))) return false;
  const modeValue = getArgument(call, mode ?? ["mode", "flag", "flags"]);
  const modeText = getStaticText(modeValue);
  // Without `mode` in the spec, an option of that name may hold permission bits.
  if (!mode) return !/^a|x/.test(modeText ?? "");
  return modeText === undefined ? /O_TRUNC/.test(modeValue?.word.text ?? "") : /^[bt]?w(?!x)/.test(modeText);
}

/** Returns the output of the processes that `call` starts. */
function recordProcessEffects(spec: CallSpec, call: Call, recorder: EffectRecorder): FlowNode[] {
  const command = getArgument(call, spec.runsShell ?? spec.starts);
  if (!command) return [];
  const { span } = call;
  const input = getOption(call, "input");
  const argv = [
    ...listArguments(call, spec.runsShell ?? spec.starts, recorder),
    ...listProgramArguments(spec, call, recorder),
  ];
  // A command line in place of a program is split by Windows, or by `shlex.split`.
  const isCommandLine =
    argv.length === 1 && !spec.arguments && !command.items && /^[^\s{]{1,200}\s/.test(command.word.text);
  const usesShell = spec.runsShell !== undefined || isEnabled(getOption(call, "shell")) || isCommandLine;
  const { directoryChange } = recorder.graph;
  const directory = getArgument(call, ["cwd", "workingdirectory"]);
  if (directory) recorder.changeDirectory(directory);
  const output = usesShell
    ? recorder.runShellCommand(argv.length === 1 ? argv[0]! : joinValues(argv, " ", span), span, input)
    : recorder.startProgram(argv, span, input);
  recorder.graph.directoryChange = directoryChange;
  return [output];
}

function listProgramArguments(spec: CallSpec, call: Call, recorder: EffectRecorder): Value[] {
  const first = getArgument(call, spec.arguments);
  if (!first || first.fields) return [];
  const rest = first.items
    ? listArguments(call, spec.arguments, recorder)
    : call.args.includes(first)
      ? call.args.slice(call.args.indexOf(first)).filter(({ fields }) => !fields)
      : [first];
  return spec.repeatsProgram ? rest.slice(1) : rest;
}

function recordOtherEffects(spec: CallSpec, call: Call, recorder: EffectRecorder): void {
  const { span } = call;
  const address = getArgument(call, spec.contacts);
  const payload = (spec.sends ?? []).flatMap((key) => getArgument(call, [key]) ?? []);
  if (address) recorder.contactHost(address.items?.[0] ?? address, span, payload);
  const code = getArgument(call, spec.evaluates);
  if (code) recorder.evaluateCode(recorder.language, code, span);
  for (const query of listArguments(call, spec.queries, recorder)) recorder.runQuery(query, span);
  if (spec.opensSocket) recorder.openSocket();
  if (spec.redirectsStreams) recorder.attachShell(span);
  if (spec.prints) recorder.recordOutput(call.args);
  if (spec.finding) recorder.report(spec.finding, span, call.callee.name);
}
