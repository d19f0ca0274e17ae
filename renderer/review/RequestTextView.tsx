import { type CSSProperties, memo, type ReactNode, use, useEffect, useMemo, useRef, useState } from "react";
import type { Card, Row } from "../../app/protocol/bridge.ts";
import type { OpenedRequest } from "../state.ts";
import { BlockSource } from "../text/block-source.ts";
import { Rows } from "../text/Rows.tsx";

/** A row to scroll into view, and the finding to highlight in it. */
export interface ScrollTarget {
  block: number;
  row: number;
  finding?: number;
  isEnd?: boolean;
}

interface Props extends OpenedRequest {
  target: ScrollTarget | undefined;
  onEndSeen: () => void;
}

/** A shell command within these limits is rendered in a larger font. */
const SHORT_COMMAND_LIMITS = { rows: 4, characters: 240 };
const ESTIMATED_COLUMN_COUNT = 80;
const MAX_SUBRANGES = 32;
/** Caps the placeholder height: Chromium's layout limit is about 33 million device pixels. */
const MAX_ESTIMATED_LINES = 200_000;

/** Renders the request text. */
export function RequestTextView({ request, card, target, onEndSeen }: Props): ReactNode {
  const { blocks } = card;
  const rows = blocks.reduce((sum, block) => sum + block.rows, 0);
  // The command's own rows precede the first heading, and keep their size when followed scripts are added below.
  const headingIndex = card.firstBlock.findIndex(({ style }) => style === "heading");
  const commandRows = card.firstBlock.slice(0, headingIndex < 0 ? undefined : headingIndex);
  const commandLength = commandRows
    .flatMap(({ runs }) => runs)
    .reduce((sum, { text }) => sum + text.length, 0);
  const isShort =
    request.kind === "shell" &&
    (headingIndex >= 0 || blocks.length === 1) &&
    commandRows.length <= SHORT_COMMAND_LIMITS.rows &&
    commandLength <= SHORT_COMMAND_LIMITS.characters;
  const isSingleLine = rows === 1 || (isShort && commandRows.length === 1);
  const style = { "--digits": String(rows).length } as CSSProperties;
  return (
    <div
      className={`request-text${isShort ? " short" : ""}${isSingleLine ? " single" : ""}${request.kind === "plan" ? " prose" : ""}`}
      style={style}
      data-risk={request.risk}
    >
      <BlockList {...{ card, target, onEndSeen }} />
    </div>
  );
}

interface BlockListProps extends Partial<Pick<Props, "target" | "onEndSeen">> {
  card: Pick<Card, "blocks" | "firstBlock">;
}

/** Renders the blocks of `card` that are near the viewport, which it fetches from the `BlockSource`. */
export function BlockList(props: BlockListProps): ReactNode {
  const { blocks } = props.card;
  const scale = Math.min(1, MAX_ESTIMATED_LINES / blocks.reduce((sum, { rows }) => sum + rows, 0));
  return <BlockRange {...props} scale={scale} from={0} to={blocks.length} />;
}

interface BlockRangeProps extends BlockListProps {
  from: number;
  to: number;
  scale: number;
}

/**
 * The blocks in [`from`, `to`): a placeholder of estimated height until near the viewport, then one block or
 * subranges.
 */
const BlockRange = memo(function BlockRange(props: BlockRangeProps): ReactNode {
  const { card, from, to, scale, target, onEndSeen } = props;
  const readBlock = use(BlockSource);
  const ref = useRef<HTMLDivElement>(null);
  const [fetchedRows, setFetchedRows] = useState<Row[]>();
  const [isNearViewport, setIsNearViewport] = useState(false);
  const [height, setHeight] = useState(() => `${scale * estimateLineCount(card.blocks.slice(from, to))}lh`);
  const isBlock = to - from === 1;
  const shouldRender = from === 0 || isNearViewport || target !== undefined;
  const rows = isBlock && shouldRender ? (from === 0 ? card.firstBlock : fetchedRows) : undefined;

  useEffect(() => {
    if (from === 0) return undefined;
    return observeIntersection(ref.current!, "100% 0px", (isIntersecting, box) => {
      setIsNearViewport(isIntersecting);
      if (!isIntersecting && ref.current!.hasChildNodes()) setHeight(`${box.height}px`);
    });
  }, [from]);
  useEffect(() => {
    if (!shouldRender || !isBlock || from === 0) return undefined;
    let isCurrent = true;
    void readBlock(from, false).then((block) => isCurrent && setFetchedRows(block));
    return () => {
      isCurrent = false;
      setFetchedRows(undefined);
    };
  }, [readBlock, card, from, isBlock, shouldRender]);
  useEffect(() => (rows && target ? highlightTarget(ref.current!, target) : undefined), [rows, target]);

  const step = Math.ceil((to - from) / MAX_SUBRANGES);
  const subranges = Array.from(
    { length: shouldRender && !isBlock ? Math.ceil((to - from) / step) : 0 },
    (_, index) => {
      const subrange = { from: from + index * step, to: Math.min(to, from + (index + 1) * step) };
      const containsTarget = target && target.block >= subrange.from && target.block < subrange.to;
      return <BlockRange key={index} {...props} {...subrange} target={containsTarget ? target : undefined} />;
    },
  );
  return (
    <div
      ref={ref}
      className={from === 0 ? "first" : undefined}
      style={rows || subranges.length > 0 ? undefined : { height }}
    >
      {!rows ? (
        subranges
      ) : to < card.blocks.length || !onEndSeen ? (
        <Rows rows={rows} />
      ) : (
        <LastBlock rows={rows} onEndSeen={onEndSeen} />
      )}
    </div>
  );
});

function estimateLineCount(blocks: Card["blocks"]): number {
  return blocks.reduce(
    (sum, { rows, characters }) => sum + Math.max(rows, characters / ESTIMATED_COLUMN_COUNT),
    0,
  );
}

/** The unchanged lines after the last change follow the sentinel, so that Allow does not wait for them. */
function LastBlock({ rows, onEndSeen }: { rows: Row[]; onEndSeen: () => void }): ReactNode {
  const [requiredRows, trailingRows] = useMemo(() => {
    const isUnchanged = ({ style, gutter, fold }: Row, index: number): boolean =>
      fold ? rows[index - 1]?.gutter !== undefined : style === "context" && gutter !== undefined;
    const requiredCount = rows.findLastIndex((row, index) => !isUnchanged(row, index)) + 1;
    return [rows.slice(0, requiredCount), rows.slice(requiredCount)];
  }, [rows]);
  return (
    <>
      <Rows rows={requiredRows} />
      <EndSentinel onSeen={onEndSeen} />
      <Rows rows={trailingRows} />
    </>
  );
}

export function EndSentinel({ onSeen }: { onSeen: () => void }): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  // The top margin detects a sentinel that scrolled past the viewport between two frames.
  useEffect(
    () => observeIntersection(ref.current!, "1000px 0px 1px", (isSeen) => isSeen && onSeen()),
    [onSeen],
  );
  return <div ref={ref} className="end-sentinel" />;
}

function observeIntersection(
  element: Element,
  rootMargin: string,
  onChange: (isIntersecting: boolean, box: DOMRectReadOnly) => void,
): () => void {
  const observer = new IntersectionObserver(
    (changes) =>
      changes.forEach(({ isIntersecting, boundingClientRect }) =>
        onChange(isIntersecting, boundingClientRect),
      ),
    { root: element.closest(".review-body, .page"), rootMargin },
  );
  observer.observe(element);
  return () => observer.disconnect();
}

export function highlightTarget(block: Element, { row, finding, isEnd }: ScrollTarget): () => void {
  if (isEnd) {
    block.querySelector(".end-sentinel")!.scrollIntoView({ block: "center" });
    return () => {};
  }
  const findingElements = [...block.querySelectorAll(`[data-findings~="${finding}"]`)];
  const highlighted = findingElements.length > 0 ? findingElements : [block.children[row] ?? block];
  highlighted[0]!.scrollIntoView({ block: "center" });
  for (const element of highlighted) element.classList.add("highlighted");
  return () => highlighted.forEach((element) => element.classList.remove("highlighted"));
}
