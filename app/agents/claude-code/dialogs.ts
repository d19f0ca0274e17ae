// The tools whose permission prompt is a dialog. Claude Code ignores a bare allow for them.
import * as z from "zod/mini";
import type { ApprovalRequest, Outcome, Question, QuestionAnswer } from "../../protocol/request.ts";
import { canDisplayQuestions, listAnswerValues } from "../tools/questions.ts";
import type { ToolInput } from "../tools/tool-call.ts";

export interface Dialog extends Pick<ApprovalRequest, "subject" | "arguments"> {
  /** Returns the fields that accompany `behavior: "allow"`, or undefined if `outcome` lacks the user's input. */
  buildAllowFields: (outcome: Outcome) => object | undefined;
}

const QUESTION_TOOL = "AskUserQuestion";
const PLAN_TOOL = "ExitPlanMode";
export const DIALOG_TOOLS = [QUESTION_TOOL, PLAN_TOOL];

/** The model reads these as the user's words, so its own values for them are discarded. */
const USER_INPUT_KEYS = ["answers", "annotations", "response", "afkTimeoutMs"];

/** Strict, since an unknown field could change what a question means. */
const questionsSchema = z.object({
  questions: z.array(
    z.strictObject({
      question: z.string(),
      header: z.optional(z.string()),
      options: z.array(
        z.strictObject({
          label: z.string(),
          description: z.optional(z.string()),
          preview: z.optional(z.string()),
        }),
      ),
      multiSelect: z.optional(z.boolean()),
    }),
  ),
});
const questionTextsSchema = z.object({ questions: z.array(z.object({ question: z.string() })) });
const planSchema = z.object({ plan: z.optional(z.string()), planFilePath: z.optional(z.string()) });

/** Returns undefined if only the terminal can answer. Throws a zod error if `input` is malformed. */
export function parseDialog(toolName: string, input: ToolInput): Dialog | undefined {
  return toolName === QUESTION_TOOL ? parseQuestions(input) : parsePlan(input);
}

/** Returns the part of `input` that is the same after the call: an answer adds to it, and a plan can be edited. */
export function getCallIdentity(toolName: string, input: ToolInput): unknown {
  if (toolName === PLAN_TOOL) return {};
  return toolName === QUESTION_TOOL ? (questionTextsSchema.safeParse(input).data ?? input) : input;
}

function parseQuestions(input: ToolInput): Dialog | undefined {
  const questions = questionsSchema
    .parse(input)
    .questions.map(({ question, header, options, multiSelect = false }): Question => ({
      text: question,
      header,
      options,
      isMultiple: multiSelect,
      allowsText: true,
    }));
  // Answers are keyed by question text, so two questions with one text cannot have different answers.
  const hasUniqueTexts = new Set(questions.map(({ text }) => text)).size === questions.length;
  if (!hasUniqueTexts || !canDisplayQuestions(questions)) return undefined;
  return {
    subject: { kind: "question", questions },
    arguments: omitKeys(input, ["questions", "metadata", ...USER_INPUT_KEYS]),
    buildAllowFields: ({ answers }) =>
      answers && {
        updatedInput: { ...omitKeys(input, USER_INPUT_KEYS), answers: formatAnswers(questions, answers) },
      },
  };
}

/** `Object.fromEntries` keeps a question whose text is `__proto__`, which an assignment would lose. */
function formatAnswers(questions: Question[], answers: QuestionAnswer[]): Record<string, string> {
  return Object.fromEntries(
    questions.map((question, index) => [
      question.text,
      listAnswerValues(question, answers[index]!).join(", "),
    ]),
  );
}

function parsePlan(input: ToolInput): Dialog | undefined {
  const { plan, planFilePath } = planSchema.parse(input);
  // Without `plan`, Claude Code would read a file that the card did not show.
  if (!plan?.trim()) return undefined;
  return {
    subject: { kind: "plan", text: plan, path: planFilePath },
    arguments: omitKeys(input, ["plan", "planFilePath"]),
    buildAllowFields: ({ acceptsEdits }) => ({
      // If `plan` is returned unchanged, Claude Code approves the content of `planFilePath`, which may have changed
      // since it was displayed. A `plan` that differs counts as an edit, and overwrites that file.
      updatedInput: { ...input, plan: `${plan}\n` },
      // Without `setMode`, Claude Code returns to its mode from before planning, which may be one that never asks.
      updatedPermissions: [
        { type: "setMode", mode: acceptsEdits ? "acceptEdits" : "default", destination: "session" },
      ],
    }),
  };
}

function omitKeys(input: ToolInput, keys: string[]): ToolInput {
  return Object.fromEntries(Object.entries(input).filter(([key]) => !keys.includes(key)));
}
