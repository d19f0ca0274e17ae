import type { Invocation } from "../analysis/graph/model.ts";
import type { InvocationFact } from "../protocol/request-facts.ts";
import type { RequestContent } from "./assessment.ts";

const MAX_WORD_LENGTH = 1024;

/** Lists every start of a program in the request's script, and then in the scripts that it follows. */
export function listInvocations({ subject, scripts }: RequestContent): InvocationFact[] {
  const followedTexts = scripts.flatMap(({ steps }) => steps.map(({ textAnalysis }) => textAnalysis));
  return [...(subject.kind === "script" ? [subject.text] : []), ...followedTexts].flatMap(
    ({ analysis }) => analysis?.graph?.invocations.map(toInvocationFact) ?? [],
  );
}

function toInvocationFact({ name, subcommands, operands, options, tokens }: Invocation): InvocationFact {
  const uncertainOperands = tokens.at(-1)!.filter((token) => token.type === "operand" && token.mayBeValue);
  return {
    program: name,
    words: [...subcommands, ...operands].map(({ text }) => text.slice(0, MAX_WORD_LENGTH)),
    uncertainWordCount: subcommands.length > 0 ? 0 : uncertainOperands.length,
    options: [...options.keys()],
  };
}
