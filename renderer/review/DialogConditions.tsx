import type { ReactNode } from "react";
import type { OpenedRequest } from "../state.ts";
import { listAnswers, updateDialogDraft, useDialogDraft } from "./dialog-drafts.ts";
import { focusQuestion } from "./QuestionForm.tsx";

/** The footer's part of a question or a plan: the link to an unanswered question, or the mode after approval. */
export function DialogConditions({ request, card }: Pick<OpenedRequest, "request" | "card">): ReactNode {
  const draft = useDialogDraft(request.id);
  if (request.kind === "plan")
    return (
      <label className="check plan-mode">
        <input
          type="checkbox"
          checked={draft.acceptsEdits}
          onChange={({ target }) => updateDialogDraft(request.id, { acceptsEdits: target.checked })}
        />
        Let it edit files without asking
      </label>
    );
  const answers = listAnswers(card.questions ?? [], draft);
  const unansweredIndex = answers.indexOf(undefined);
  if (answers.length < 2) return null;
  const progress = `${answers.filter(Boolean).length} of ${answers.length} answered`;
  return unansweredIndex < 0 ? (
    <p className="aside answer-progress">{progress}</p>
  ) : (
    <button
      className="link"
      title="Go to the first unanswered question"
      onClick={() => focusQuestion(unansweredIndex)}
    >
      {progress}
    </button>
  );
}
