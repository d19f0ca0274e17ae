import type { Stream } from "../../analysis/graph/model.ts";
import type { FindingType } from "../../findings/catalog.ts";
import type { Span } from "../../text/span.ts";
import type { Value } from "./values.ts";

/** The first of these that a call has: a position, a keyword, or `this` for the receiver or pipeline input. */
export type Parameter = readonly (number | string)[];

export interface Call {
  callee: Value;
  args: Value[];
  keywords: Map<string, Value>;
  /** Stands for the result in messages. */
  label: string;
  span: Span;
}

/** Declares what a library function or cmdlet does. */
export interface CallSpec {
  /** Space-separated qualified names. `a.{b,c}` lists two, and `*.b` is the method `b` of any object. */
  names: string;
  /** The spec applies only to the calls that this accepts. */
  when?: (call: Call) => boolean;
  reads?: Parameter;
  writes?: Parameter;
  /** What is written to `writes`. By default, the call's result. */
  content?: Parameter;
  /** `writes` is only read, unless this mode has one of the letters `w`, `a`, `x` or `+`. */
  mode?: Parameter;
  /** An existing file at `writes` keeps its content: always, or if this option is set. */
  keepsContent?: true | string;
  deletes?: Parameter;
  /** `deletes` includes a directory's contents: always, or if this option is set. */
  recursive?: true | string;
  /** Whether `deletes` covers only the files that match a filter. */
  isFiltered?: (call: Call) => boolean;
  /** A path that ceases to exist under its name. */
  moves?: Parameter;
  changesDirectory?: Parameter;
  contacts?: Parameter;
  /** Each of these is sent to `contacts`. */
  sends?: Parameter;
  opensSocket?: true;
  /** It connects the standard streams to another descriptor. */
  redirectsStreams?: true;
  /** A command string for the shell. */
  runsShell?: Parameter;
  /** A program, or a list of a program and its arguments. With the option `shell`, a command string. */
  starts?: Parameter;
  /** The arguments of `starts`: a list, or all positional arguments from this one on. */
  arguments?: Parameter;
  /** `arguments` begins with the program's own name. */
  repeatsProgram?: true;
  evaluates?: Parameter;
  queries?: Parameter;
  prints?: true;
  finding?: FindingType;
  /** Where the result's data comes from. */
  origin?: Stream["origin"];
  /** Computes the result, if it is statically known. */
  returns?: (call: Call) => Value | undefined;
  /** The qualified name of the result. By default, that of the function followed by `()`. */
  resultName?: string;
}

export type CallTable = (name: string) => CallSpec[];

/** Returns a lookup of `specs` by qualified name. The index is built on first use. */
export function createCallTable(listSpecs: () => CallSpec[]): CallTable {
  let index: Map<string, CallSpec[]> | undefined;
  return (name) => {
    index ??= indexSpecs(listSpecs());
    return [...(index.get(name) ?? []), ...(index.get(`*${name.slice(name.lastIndexOf("."))}`) ?? [])];
  };
}

function indexSpecs(specs: CallSpec[]): Map<string, CallSpec[]> {
  const index = new Map<string, CallSpec[]>();
  for (const spec of specs)
    for (const name of spec.names.split(" ").flatMap(expandAlternatives))
      index.set(name, [...(index.get(name) ?? []), spec]);
  return index;
}

function expandAlternatives(pattern: string): string[] {
  const match = /\{([^}]*)\}/.exec(pattern);
  return match
    ? match[1]!.split(",").flatMap((part) => expandAlternatives(pattern.replace(match[0], () => part)))
    : [pattern];
}

export function getArgument(call: Call, parameter: Parameter = []): Value | undefined {
  for (const key of parameter) {
    const value =
      typeof key === "number"
        ? call.args.at(key)
        : key === "this"
          ? call.callee.receiver
          : getOption(call, key);
    if (value) return value;
  }
  return undefined;
}

/** Returns a keyword argument, or a property of an options object. */
export function getOption({ keywords, args }: Call, name: string): Value | undefined {
  return keywords.get(name) ?? args.findLast(({ fields }) => fields?.has(name))?.fields!.get(name);
}

/** Whether `value` is present and may be true. */
export function isEnabled(value: Value | undefined): boolean {
  return value !== undefined && !(value.word.isStatic && /^(?:false|none|null|0|)$/i.test(value.word.text));
}
