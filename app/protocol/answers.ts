import type { Question, QuestionAnswer, Subject } from "./request.ts";

/** Whether `subject` needs a person's input, which neither a rule nor a plain allow can supply. */
export function isDialog({ kind }: Subject): boolean {
  return kind === "question" || kind === "plan";
}

/** Whether `answers` has, in order, one complete and permitted answer for each of `questions`. */
export function areAnswersValid(questions: Question[], answers: QuestionAnswer[]): boolean {
  return (
    answers.length === questions.length &&
    questions.every((question, index) => isAnswerValid(question, answers[index]!))
  );
}

function isAnswerValid(
  { options, isMultiple, allowsText }: Question,
  { optionIndexes, text }: QuestionAnswer,
): boolean {
  if (text !== undefined && (!allowsText || text.trim() === "")) return false;
  if (new Set(optionIndexes).size < optionIndexes.length) return false;
  if (optionIndexes.some((index) => options[index] === undefined)) return false;
  const valueCount = optionIndexes.length + (text === undefined ? 0 : 1);
  return isMultiple ? valueCount > 0 : valueCount === 1;
}
