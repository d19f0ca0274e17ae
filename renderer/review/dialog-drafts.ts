// The unsent input of questions and plans. It persists across changes of request or page, until the request ends.
import { create } from "zustand";
import type { ActionInputs, QuestionView } from "../../app/protocol/bridge.ts";
import { useAppStore } from "../state.ts";

export interface AnswerDraft {
  optionIndexes: number[];
  /** Retained while `isTextSelected` is false, but not sent. */
  text: string;
  isTextSelected: boolean;
}

interface DialogDraft {
  /** By question index. */
  answers: Record<number, AnswerDraft>;
  acceptsEdits: boolean;
}

type Answer = ActionInputs["answerQuestions"]["answers"][number];

export const EMPTY_ANSWER: AnswerDraft = { optionIndexes: [], text: "", isTextSelected: false };
const EMPTY_DRAFT: DialogDraft = { answers: {}, acceptsEdits: false };

/** By request id. */
const useDraftStore = create<Record<string, DialogDraft>>(() => ({}));

useAppStore.subscribe(({ pendingRequests }, previous) => {
  if (pendingRequests === previous.pendingRequests) return;
  const drafts = Object.entries(useDraftStore.getState());
  const pendingDrafts = drafts.filter(([id]) => pendingRequests.some((request) => request.id === id));
  if (pendingDrafts.length < drafts.length) useDraftStore.setState(Object.fromEntries(pendingDrafts), true);
});

export function useDialogDraft(id: string): DialogDraft {
  return useDraftStore((drafts) => drafts[id] ?? EMPTY_DRAFT);
}

export function updateDialogDraft(id: string, change: Partial<DialogDraft>): void {
  useDraftStore.setState((drafts) => ({ [id]: { ...(drafts[id] ?? EMPTY_DRAFT), ...change } }));
}

/** Returns the answer to each of `questions`, or undefined for one whose draft is incomplete. */
export function listAnswers(questions: QuestionView[], { answers }: DialogDraft): (Answer | undefined)[] {
  return questions.map((_question, index) => {
    const { optionIndexes, text, isTextSelected } = answers[index] ?? EMPTY_ANSWER;
    if (isTextSelected) return text.trim() === "" ? undefined : { optionIndexes, text };
    return optionIndexes.length > 0 ? { optionIndexes } : undefined;
  });
}
