import { type ReactNode, useEffect, useRef, useState } from "react";
import { isReasonInput } from "../editing.ts";
import { useShortcut } from "../keys.ts";
import type { OpenedRequest } from "../state.ts";
import { AnswerBar } from "./AnswerBar.tsx";
import { Caller } from "./Caller.tsx";
import { Details } from "./Details.tsx";
import { Findings } from "./Findings.tsx";
import { Heading } from "./Heading.tsx";
import { useLayoutMonitor } from "./obstruction.ts";
import { QuestionForm } from "./QuestionForm.tsx";
import { useReadProgress } from "./read-progress.ts";
import { RequestTextView, type ScrollTarget } from "./RequestTextView.tsx";

/** Renders one request: a heading, its scrollable text and details, and a fixed footer with the answer buttons. */
export function Review(openedRequest: OpenedRequest): ReactNode {
  const { card, revision, hasChanged } = openedRequest;
  const scroller = useRef<HTMLElement>(null);
  useLayoutMonitor(scroller);
  const { isReadToEnd, onEndSeen } = useReadProgress(card, scroller);
  const [scrollRequest, setScrollRequest] = useState<{ revision: number; target: ScrollTarget }>();
  const target = scrollRequest?.revision === revision ? scrollRequest.target : undefined;
  const hasRows = !card.questions || card.firstBlock.length > 0;
  // Questions precede the first row.
  const isTargetInForm = card.questions !== undefined && target?.row === -1;
  const setTarget = (next: ScrollTarget): void => setScrollRequest({ revision, target: next });
  const scrollToEnd = (): void =>
    setTarget({ block: card.blocks.length - 1, row: card.blocks.at(-1)!.rows - 1, isEnd: true });
  const scrollToFinding = (finding: number): void => {
    setTarget({ ...card.findings[finding]!.location!, finding });
    scroller.current!.focus({ preventScroll: true });
  };
  useShortcut("end", scrollToEnd);
  useEffect(() => {
    const keepsFocus = document.activeElement?.matches(".queue") || isReasonInput(document.activeElement);
    if (!keepsFocus) scroller.current!.focus({ preventScroll: true });
  }, []);

  return (
    <article className="review" aria-busy={openedRequest.isLoading}>
      <Heading {...openedRequest} />
      <Caller id={openedRequest.request.id} />
      <section ref={scroller} className="review-body" aria-labelledby="asks" tabIndex={0}>
        {card.questions && (
          <QuestionForm
            key={`form ${card.revealed}`}
            id={openedRequest.request.id}
            questions={card.questions}
            target={isTargetInForm ? target : undefined}
            onEndSeen={hasRows ? undefined : onEndSeen}
          />
        )}
        {hasRows && (
          <RequestTextView
            key={`${hasChanged && revision} ${card.revealed}`}
            {...openedRequest}
            target={isTargetInForm ? undefined : target}
            onEndSeen={onEndSeen}
          />
        )}
        <Details {...openedRequest} />
        <Findings findings={card.findings} severities={["note"]} onLocate={scrollToFinding} />
      </section>
      <AnswerBar {...openedRequest} isReadToEnd={isReadToEnd} scrollToEnd={scrollToEnd}>
        <Findings findings={card.findings} severities={["danger", "caution"]} onLocate={scrollToFinding} />
      </AnswerBar>
    </article>
  );
}
