import { MAX_OPTION_COUNT, MAX_QUESTION_COUNT, MAX_QUESTION_TEXT_LENGTH } from "../../protocol/limits.ts";
import type { Question, QuestionAnswer } from "../../protocol/request.ts";

/** Whether a card can show all of `questions` at once, and each has a possible answer. */
export function canDisplayQuestions(questions: Question[]): boolean {
  const isAnswerable = ({ options, allowsText }: Question): boolean =>
    options.length <= MAX_OPTION_COUNT && (options.length > 0 || allowsText);
  if (questions.length === 0 || questions.length > MAX_QUESTION_COUNT || !questions.every(isAnswerable))
    return false;
  const texts = questions.flatMap(({ text, header, options }) => [
    text,
    header,
    ...options.flatMap(({ label, description, preview }) => [label, description, preview]),
  ]);
  return texts.reduce((length, text = "") => length + text.length, 0) <= MAX_QUESTION_TEXT_LENGTH;
}

/** Returns the raw label of each option that `answer` selects, followed by its typed text. */
export function listAnswerValues({ options }: Question, { optionIndexes, text }: QuestionAnswer): string[] {
  const labels = options.filter((_option, index) => optionIndexes.includes(index)).map(({ label }) => label);
  return text === undefined ? labels : [...labels, text];
}
