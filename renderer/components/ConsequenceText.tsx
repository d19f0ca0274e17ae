import type { ReactNode } from "react";
import type { Consequence } from "../../app/protocol/bridge.ts";
import { PlainText } from "../text/TextRuns.tsx";

/** Renders one sentence, with its names as code. */
export function ConsequenceText({ parts }: { parts: Consequence }): ReactNode {
  return parts.map(({ text, isName }, index) =>
    isName ? (
      <code key={index}>
        <PlainText text={text} />
      </code>
    ) : (
      text
    ),
  );
}
