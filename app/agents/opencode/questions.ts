import * as z from "zod/mini";
import type { Outcome, Question } from "../../protocol/request.ts";
import type { AdapterEvent } from "../agent-adapter.ts";
import { canDisplayQuestions, listAnswerValues } from "../tools/questions.ts";

const questionAskedSchema = z.object({
  type: z.literal("question.asked"),
  properties: z.object({
    id: z.string(),
    sessionID: z.string(),
    // Strict, since an unknown field could change what a question means.
    questions: z.array(
      z.strictObject({
        question: z.string(),
        header: z.optional(z.string()),
        options: z.array(z.strictObject({ label: z.string(), description: z.optional(z.string()) })),
        multiple: z.optional(z.boolean()),
        custom: z.optional(z.boolean()),
      }),
    ),
  }),
  directory: z.optional(z.string()),
});

const questionEventSchema = z.discriminatedUnion("type", [
  questionAskedSchema,
  z.object({
    type: z.enum(["question.replied", "question.rejected"]),
    properties: z.object({ sessionID: z.string(), requestID: z.string() }),
  }),
]);

const questionTypeSchema = z.object({ type: z.string().check(z.startsWith("question.")) });

export function isQuestionEvent(payload: unknown): boolean {
  return questionTypeSchema.safeParse(payload).success;
}

/** Returns undefined for questions that only the terminal can answer. */
export function parseQuestionEvent(payload: unknown): AdapterEvent | undefined {
  const event = questionEventSchema.parse(payload);
  if (event.type !== "question.asked") {
    const { sessionID: session, requestID: call } = event.properties;
    return {
      type: "answered-elsewhere",
      session,
      call,
      ...(event.type === "question.replied" && { executed: {} }),
    };
  }
  const { id: call, sessionID: session } = event.properties;
  const questions = event.properties.questions.map(
    ({ question, header, options, multiple = false, custom = true }): Question => ({
      text: question,
      header,
      options,
      isMultiple: multiple,
      allowsText: custom,
    }),
  );
  if (!canDisplayQuestions(questions)) return undefined;
  return {
    type: "ask",
    request: {
      subject: { kind: "question", questions },
      session,
      cwd: event.directory,
      hook: { passBehavior: "prompts", allowBehavior: "runs", call, dropsReason: true },
    },
    answer: (outcome) => formatAnswer(questions, outcome),
  };
}

/** The plugin posts a body with `answers` to the question's `reply` route, and any other to its `reject` route. */
function formatAnswer(questions: Question[], { decision, by, answers }: Outcome): object | undefined {
  if (by !== "user" || decision === "pass") return undefined;
  if (decision === "deny") return { reply: "reject" };
  return (
    answers && { answers: questions.map((question, index) => listAnswerValues(question, answers[index]!)) }
  );
}
