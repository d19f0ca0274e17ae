import { ChevronsUpDown, CircleAlert } from "lucide-react";
import { type CSSProperties, memo, type ReactNode, use, useState } from "react";
import type { Row } from "../../app/protocol/bridge.ts";
import { BlockSource } from "./block-source.ts";
import { TextRuns } from "./TextRuns.tsx";

const SIGNS: Partial<Record<NonNullable<Row["style"]>, string>> = { added: "+", removed: "−" };
/** The number of blocks that one click on a fold expands. */
const EXPANDED_BLOCK_COUNT = 12;

export const Rows = memo(function Rows({ rows }: { rows: readonly Row[] }): ReactNode {
  return rows.map((row, index) =>
    row.fold ? <Fold key={index} runs={row.runs} fold={row.fold} /> : renderRow(row, index),
  );
});

/** A source line has line numbers or a diff sign in the gutter. A soft-wrapped line has neither. */
function renderRow({ runs, style, line, gutter, breaks, depth, note }: Row, key: number): ReactNode {
  const sign = line && style && SIGNS[style];
  const lineNumbers = gutter?.columns
    .map((number) => String(number || "").padStart(gutter.digitCount))
    .join(" ");
  return (
    <div
      key={key}
      className={["row", style, breaks && "breaks", gutter && "numbered"].filter(Boolean).join(" ")}
      data-gutter={lineNumbers ?? (style ? sign : line)}
      data-sign={gutter && sign}
      style={{ "--depth": depth, "--number-width": lineNumbers?.length } as CSSProperties}
    >
      {style === "problem" && <CircleAlert aria-hidden />}
      <TextRuns runs={runs} />
      {note && <span className="row-note">{note}</span>}
    </div>
  );
}

/** A button that expands into the folded rows, `EXPANDED_BLOCK_COUNT` blocks for each click. */
function Fold({ runs, fold }: Required<Pick<Row, "runs" | "fold">>): ReactNode {
  const [blocks, setBlocks] = useState<Row[][]>([]);
  const readBlock = use(BlockSource);
  const expandBlocks = async (): Promise<void> => {
    const length = Math.min(EXPANDED_BLOCK_COUNT, fold.blockCount - blocks.length);
    const nextBlocks = await Promise.all(
      Array.from({ length }, (_, offset) => readBlock(fold.firstBlock + blocks.length + offset, true)),
    );
    if (nextBlocks.every((block) => block !== undefined)) setBlocks([...blocks, ...nextBlocks]);
  };
  return (
    <div>
      {blocks.map((rows, index) => (
        <Rows key={index} rows={rows} />
      ))}
      {blocks.length < fold.blockCount && (
        <button className="fold" aria-expanded={false} onClick={() => void expandBlocks()}>
          <ChevronsUpDown aria-hidden />
          {blocks.length === 0 ? <TextRuns runs={runs} /> : "Show more"}
        </button>
      )}
    </div>
  );
}
