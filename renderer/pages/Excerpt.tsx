import { type ReactNode, useState } from "react";
import type { DisplayText } from "../../app/protocol/bridge.ts";
import { formatCount } from "../format-count.ts";
import { PlainText } from "../text/TextRuns.tsx";

/** Up to three lines of 160 characters, ending at a space where there is one. */
const EXCERPT_PATTERN = /^(?:.{0,160}(?:\n|$)){0,2}(?:.{0,160}(?=\s|$)|.{160})/u;

/** Renders `text`, truncated to `EXCERPT_PATTERN` with a button that expands it. */
export function Excerpt({ text }: { text: DisplayText }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const excerpt = (EXCERPT_PATTERN.exec(text)?.[0] ?? text) as DisplayText;
  const omittedLength = text.trimEnd().length - excerpt.length;
  return (
    <div className="excerpt">
      <code>
        <PlainText text={isOpen ? text : excerpt} />
      </code>
      {omittedLength > 0 && (
        <button className="link" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          {isOpen ? "Show less" : `Show ${formatCount(omittedLength, "more character")}`}
        </button>
      )}
    </div>
  );
}
