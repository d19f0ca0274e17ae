import { memo, type ReactNode, useEffect, useId, useRef } from "react";
import type { QuestionView, Row } from "../../app/protocol/bridge.ts";
import { Rows } from "../text/Rows.tsx";
import { type AnswerDraft, EMPTY_ANSWER, updateDialogDraft, useDialogDraft } from "./dialog-drafts.ts";
import { ReasonInput } from "./ReasonInput.tsx";
import { EndSentinel, highlightTarget, type ScrollTarget } from "./RequestTextView.tsx";

interface Props {
  id: string;
  questions: QuestionView[];
  target: ScrollTarget | undefined;
  /** Undefined if more of the request follows the form. */
  onEndSeen: (() => void) | undefined;
}

/** Renders each question as a radio or checkbox group. `AnswerBar` sends the draft. */
export function QuestionForm({ id, questions, target, onEndSeen }: Props): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const { answers } = useDialogDraft(id);
  useEffect(() => target && highlightTarget(ref.current!, target), [target]);
  return (
    <div ref={ref} className="questions prose">
      {questions.map((question, index) => (
        <QuestionGroup
          key={index}
          question={question}
          draft={answers[index] ?? EMPTY_ANSWER}
          onChange={(draft) => updateDialogDraft(id, { answers: { ...answers, [index]: draft } })}
        >
          {onEndSeen && index === questions.length - 1 && <EndSentinel onSeen={onEndSeen} />}
        </QuestionGroup>
      ))}
    </div>
  );
}

/** Moves focus to the first control of the question at `index`, and scrolls the question into view. */
export function focusQuestion(index: number): void {
  const group = document.querySelectorAll(".question")[index];
  group?.querySelector("input")?.focus({ preventScroll: true });
  group?.scrollIntoView({ block: "start" });
}

interface QuestionGroupProps {
  question: QuestionView;
  draft: AnswerDraft;
  onChange: (draft: AnswerDraft) => void;
  /** Rendered after the last of the agent's text. */
  children: ReactNode;
}

function QuestionGroup({ question, draft, onChange, children }: QuestionGroupProps): ReactNode {
  const { header, text, options, isMultiple, allowsText } = question;
  const groupId = useId();
  const inputProps = { type: isMultiple ? "checkbox" : "radio", name: groupId };
  const selectOption = (index: number, isSelected: boolean): void => {
    if (!isMultiple) return onChange({ ...draft, optionIndexes: [index], isTextSelected: false });
    const otherIndexes = draft.optionIndexes.filter((other) => other !== index);
    onChange({ ...draft, optionIndexes: isSelected ? [...otherIndexes, index] : otherIndexes });
  };
  const changeText = (typedText: string, isTextSelected: boolean): void => {
    const optionIndexes = isTextSelected && !isMultiple ? [] : draft.optionIndexes;
    onChange({ optionIndexes, text: typedText, isTextSelected });
  };
  return (
    <div className="question" role="group" aria-labelledby={groupId}>
      <div className="question-meta">
        <TextBlock rows={header} className="question-header" />
        {isMultiple && <p className="aside">Choose any number</p>}
      </div>
      <div id={groupId} className="question-text">
        <Rows rows={text} />
      </div>
      <div className="options">
        {options.map(({ label, description, preview }, index) => (
          <label key={index} className="option">
            <input
              {...inputProps}
              aria-labelledby={`${groupId}-label-${index}`}
              aria-describedby={`${groupId}-details-${index}`}
              checked={draft.optionIndexes.includes(index)}
              onChange={({ target }) => selectOption(index, target.checked)}
            />
            <div id={`${groupId}-label-${index}`} className="option-label">
              {label.length > 0 ? <Rows rows={label} /> : <span className="label">No label</span>}
            </div>
            <div id={`${groupId}-details-${index}`} className="option-details">
              <TextBlock rows={description} className="option-description" />
              <TextBlock rows={preview} className="option-preview" />
            </div>
          </label>
        ))}
        {children}
        {allowsText && (
          <div className="option typed-option">
            <input
              {...inputProps}
              aria-label="Other"
              checked={draft.isTextSelected}
              onChange={({ target }) => changeText(draft.text, target.checked)}
            />
            <ReasonInput
              data-answer
              aria-label="Your own answer"
              placeholder="Type your own answer"
              spellCheck={false}
              value={draft.text}
              onChange={({ target }) => changeText(target.value, target.value !== "")}
              onDiscard={() => changeText("", false)}
            />
          </div>
        )}
      </div>
    </div>
  );
}

const TextBlock = memo(function TextBlock({
  rows,
  className,
}: {
  rows: Row[];
  className: string;
}): ReactNode {
  return (
    rows.length > 0 && (
      <div className={className}>
        <Rows rows={rows} />
      </div>
    )
  );
});
