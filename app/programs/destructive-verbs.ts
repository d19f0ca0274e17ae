// Recognizes a destructive subcommand by its name alone, for programs whose subcommands no spec lists.
import type { CommandText, RiskRule } from "./program-spec.ts";

/** A verb is expected among this many leading operands. */
const MAX_VERB_INDEX = 4;
const DESTRUCTIVE_VERB_PATTERN =
  /^(?:destroy|delete|purge|wipe|drop|erase|nuke|terminate|truncate|prune|forget|teardown|obliterate|expunge|decommission|deprovision|flushall|flushdb)$/;
/** These also name harmless operations, and count only after a noun or with `FORCE_OPTION_PATTERN`. */
const AMBIGUOUS_VERB_PATTERN = /^(?:rm|rmi|rb|del|remove|reset|flush|uninstall)$/;
const FORCE_OPTION_PATTERN = /^(?:-[rR]?f[rR]?|-y|--?(?:force|yes|all|hard|recursive|confirm|auto-approve))$/;
const DESTRUCTIVE_OPTION_PATTERN =
  /^--(?:delete|destroy|purge|wipe|erase|nuke|drop)(?:-(?:all|data|db|database|everything))?$/;
/** The operands after one of these are data, or name something that is harmless to delete. */
const NON_DESTRUCTIVE_WORD_PATTERN =
  /^(?:help|man|docs?|explain|completions?|list|ls|search|find|grep|query|show|view|get|describe|inspect|info|status|logs?|diff|plan|preview|tests?|check|lint|build|run|create|new|add|generate|g|make|install|commit|comment|say|echo|print|cache|label|dep|alias|plugins?|open|read|capture|send|attach|start|resume|wait|watch|merge|rebase|checkout|switch|use|edit|enable|disable)$/;
const PREVIEW_OPTION_PATTERN =
  /^(?:-h|--?help|--?dry-?run(?:=(?:true|client|server))?|--what-?if|--preview|--noop|--simulate)$/i;
/** An option whose value is free text or a name. */
const TEXT_OPTION_PATTERN =
  /^(?:-[mktge]|--(?:name|message|title|body|text|description|grep|filter|match|pattern|query|search|label|tags?|type|event|exclude|include|only|skip))$/;

export const DESTRUCTIVE_VERB: RiskRule = { finding: "destructive-verb", test: hasDestructiveVerb };

/** Whether the leading operands hold a verb such as `destroy`, `delete-cluster` or `db:drop`. */
export function hasDestructiveVerb({ operands, args }: CommandText): boolean {
  if (args.some((argument) => PREVIEW_OPTION_PATTERN.test(argument))) return false;
  const textValues = new Set(args.filter((_, index) => TEXT_OPTION_PATTERN.test(args[index - 1] ?? "")));
  const isForced = args.some((argument) => FORCE_OPTION_PATTERN.test(argument));
  const words = operands.filter((operand) => !textValues.has(operand)).slice(0, MAX_VERB_INDEX);
  for (const [index, word] of words.entries()) {
    if (!/^[a-z][\w:-]{0,60}$/i.test(word)) continue;
    const parts = word.split(/[:_-]|(?<=[a-z])(?=[A-Z])/).map((part) => part.toLowerCase());
    if (NON_DESTRUCTIVE_WORD_PATTERN.test(parts[0]!)) return false;
    // A verb in the middle of a word, or an ambiguous one in a later compound, is part of a name such as a branch's.
    const verbs = word.includes(":") ? parts : [parts[0]!, parts.at(-1)!];
    if (verbs.some((verb) => DESTRUCTIVE_VERB_PATTERN.test(verb))) return true;
    const isCompound = parts.length > 1;
    const acceptsAmbiguousVerb = index === 0 ? isCompound || isForced : !isCompound;
    if (acceptsAmbiguousVerb && verbs.some((verb) => AMBIGUOUS_VERB_PATTERN.test(verb))) return true;
  }
  return args.some((argument) => DESTRUCTIVE_OPTION_PATTERN.test(argument));
}
