import type { Finding } from "../findings/finding.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { RequestContent } from "./assessment.ts";

/** A text or a path, with its findings. */
type Part = TextAnalysis | { readonly findings: readonly Finding[] } | undefined;

/** Lists every text of `content` that a card displays. */
export function listTexts(content: RequestContent): TextAnalysis[] {
  return listParts(content).filter((part) => part !== undefined && "source" in part);
}

export function listFindings(content: RequestContent): Finding[] {
  return [...listParts(content).flatMap((part) => part?.findings ?? []), ...content.generalFindings];
}

function listParts({ subject, arguments: args, environment, scripts, fields }: RequestContent): Part[] {
  return [
    ...listSubjectParts(subject),
    ...args.flatMap(({ key, path, value }) => [key, path, "text" in value ? value.text : undefined]),
    environment,
    ...scripts.flatMap(({ names, steps }) => [
      ...Object.values(names),
      ...steps.map(({ textAnalysis }) => textAnalysis),
    ]),
    ...Object.values(fields).map((field) => field?.text),
  ];
}

function listSubjectParts(subject: RequestContent["subject"]): Part[] {
  switch (subject.kind) {
    case "script":
      return [subject.text];
    case "tool":
      return [subject.name];
    case "plan":
      return [subject.text, subject.path];
    case "question":
      return subject.questions.flatMap(({ header, text, options }) => [
        header,
        text,
        ...options.flatMap(({ label, description, preview }) => [label, description, preview]),
      ]);
    case "changes":
      return subject.changes.flatMap(({ path, destination, fragment }) => [
        ...[path, destination].flatMap((part) => [part?.name, part]),
        fragment?.text,
      ]);
    case "edits":
      return subject.edits.flatMap(({ path, destination, linkTargets, comparison, fragment }) => [
        ...[path, destination, ...linkTargets].flatMap((part) => [part?.name, part]),
        comparison?.newSide,
        comparison?.oldSide,
        fragment?.text,
      ]);
  }
}
