import { type CSSProperties, Fragment, type ReactNode } from "react";
import type { DisplayText, TextRun } from "../../app/protocol/bridge.ts";
import { groupWordsIntoPhrases, type Phrase } from "./phrases.ts";
import { type Word, groupRunsIntoWords } from "./words.ts";

/**
 * Renders `runs` in logical order. The `ordered` class forces left-to-right direction. Only right-to-left letters, and in
 * prose the spaces between them, are isolated from it, so punctuation is never reordered or mirrored.
 */
export function TextRuns({ runs }: { runs: readonly TextRun[] }): ReactNode {
  return <span className="ordered">{groupWordsIntoPhrases(groupRunsIntoWords(runs)).map(renderPhrase)}</span>;
}

/** Set `isProse` only if no part of `text` can be run. */
export function PlainText({ text, isProse }: { text: DisplayText; isProse?: boolean }): ReactNode {
  return <TextRuns runs={[isProse ? { text, isProse } : { text }]} />;
}

function renderPhrase({ words, isRightToLeft }: Phrase, key: number): ReactNode {
  if (!isRightToLeft) return renderWord(words[0]!, key);
  return (
    <bdi key={key} dir="rtl">
      {words.map(renderWord)}
    </bdi>
  );
}

function renderWord({ runs, joiners }: Word, key: number): ReactNode {
  const renderedRuns = runs.map(renderTextRun);
  if (joiners.length === 0) return <Fragment key={key}>{renderedRuns}</Fragment>;
  return (
    <span key={key} className="joined" data-name={[...new Set(joiners)].join(", ")}>
      {renderedRuns}
    </span>
  );
}

function renderTextRun(textRun: TextRun, key: number): ReactNode {
  const { text, type, role, name, first, findings, changed } = textRun;
  if (!type && !role && !findings && !changed) return text;
  const shaping = textRun.shapingCodePoint?.toString(16);
  if (shaping) {
    // Render the character as CSS generated content, so that it shapes its word but cannot be copied.
    const style = { "--character": `"\\${shaping}"` } as CSSProperties;
    return <span key={key} className="shaping" style={style} role="img" aria-label={name} />;
  }
  const nameProps = name && {
    role: "img",
    "aria-label": type === "lookalike" ? `${text}, a look-alike: ${name}` : name,
    "data-name": name,
    tabIndex: first ? 0 : -1,
  };
  const classes = [type, role, findings && "flagged", changed && "changed"].filter(Boolean).join(" ");
  return (
    <span key={key} className={classes} data-findings={findings?.join(" ")} {...nameProps}>
      {text}
    </span>
  );
}
