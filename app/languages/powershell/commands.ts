import type { Span } from "../../text/span.ts";
import { expandWindowsPath, isSwitch, recordWindowsCommand } from "../cmd/commands.ts";
import { type Call, isEnabled } from "../code/call-spec.ts";
import { recordCall } from "../code/calls.ts";
import type { EffectRecorder } from "../code/effect-recorder.ts";
import { splitCommandLine } from "../code/results.ts";
import { createOpaque, createText, getStaticText, listWords, type Value } from "../code/values.ts";
import { PARAMETER_NAMES, POWERSHELL_CALLS, SWITCH_NAMES } from "./cmdlets.ts";

const CMDLET_NAME = /^[a-z]+-[a-z]\w*$/;
/** Lower-case names with a dash are usually programs, such as `redis-cli`. These verbs mark a cmdlet. */
const COMMON_VERB =
  /^(?:get|set|new|add|remove|test|write|out|select|format|measure|import|export|convertto|convertfrom|invoke|start|stop)-/;

export interface CommandArgument {
  value: Value;
  /** Set for `-Name`: the name in lower case. */
  parameter?: string;
  /** Set for `-Name:value`. */
  attachedValue?: Value;
}

/** Records a cmdlet or a native program, and returns its output. */
export function recordCommand(
  program: Value,
  args: CommandArgument[],
  input: Value | undefined,
  span: Span,
  recorder: EffectRecorder,
): Value {
  const written = getStaticText(program);
  const name = written?.toLowerCase().replace(/^microsoft\.powershell\.\w+\\/, "") ?? "";
  const argv = [program, ...args.flatMap(({ value }) => value.items?.slice(0, 256) ?? value)];
  const isCmdlet =
    (!name.includes(".") && POWERSHELL_CALLS(name).length > 0) ||
    (CMDLET_NAME.test(name) && (written !== name || COMMON_VERB.test(name)));
  const isCmdSyntax = args.some(({ value }) => isSwitch(value));
  if ((!isCmdlet || isCmdSyntax) && recordWindowsCommand(argv, span, recorder))
    return createOpaque("{…}", span);
  if (!isCmdlet)
    return createOpaque("{…}", span, written === "" ? [] : [recorder.startProgram(argv, span, input)]);

  recorder.recordBuiltin(program);
  const callee = { ...createOpaque("{…}", span, listWords(input ? [input] : [])), name, receiver: input };
  const call = bindParameters({ callee, args: [], keywords: new Map(), label: "{…}", span }, args);
  if (isEnabled(call.keywords.get("whatif"))) return callee;
  if (/^(?:start-process|saps|start)$/.test(name)) bindArgumentList(call, recorder);
  return recordCall(call, POWERSHELL_CALLS, recorder);
}

function bindParameters(call: Call, args: CommandArgument[]): Call {
  for (let index = 0; index < args.length; index++) {
    const { value, parameter, attachedValue } = args[index]!;
    if (parameter === undefined) {
      // A hashtable is splatted.
      for (const [key, field] of [...(value.fields ?? [])].slice(0, 32)) call.keywords.set(key, field);
      if (!value.fields) call.args.push(expandWindowsPath(value));
      continue;
    }
    // Outside Windows, `rm` is the native program.
    const isNativeCluster = /^(?:rf|fr|f)$/.test(parameter) && call.callee.name === "rm";
    const name = isNativeCluster
      ? parameter === "f"
        ? "force"
        : "recurse"
      : SWITCH_NAMES.has(parameter)
        ? parameter
        : (PARAMETER_NAMES.find((candidate) => candidate.startsWith(parameter)) ?? parameter);
    const next = args[index + 1];
    const takesNext =
      !attachedValue && !SWITCH_NAMES.has(name) && next !== undefined && next.parameter === undefined;
    call.keywords.set(
      name,
      attachedValue ?? (takesNext ? expandWindowsPath(next.value) : createText("true", value.word)),
    );
    if (takesNext) index++;
  }
  return call;
}

/** `Start-Process` joins its argument list with spaces, and the program splits it again. */
function bindArgumentList(call: Call, recorder: EffectRecorder): void {
  const list =
    call.keywords.get("argumentlist") ??
    call.keywords.get("args") ??
    call.args[call.keywords.has("filepath") ? 0 : 1];
  if (list && recorder.consumeBudget(list.items ?? [list], call.span))
    call.keywords.set("argumentlist", {
      word: list.word,
      items: (list.items ?? [list]).flatMap((item) => splitCommandLine(item)?.items ?? item),
    });
  if (/^runas$/i.test(getStaticText(call.keywords.get("verb")) ?? ""))
    recorder.report("elevates-privileges", call.span, "Start-Process");
}
