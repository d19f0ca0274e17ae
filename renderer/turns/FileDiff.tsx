import { type ReactNode, useCallback, useMemo, useState } from "react";
import type { ActionInputs, FileDiffView } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { formatCount } from "../format-count.ts";
import { BlockList } from "../review/RequestTextView.tsx";
import { type BlockReader, BlockSource } from "../text/block-source.ts";
import { Rows } from "../text/Rows.tsx";
import { useAsyncValue } from "../use-async-value.ts";

/** Of a longer diff, this many rows are shown until the user asks for all. */
const PREVIEW_ROW_COUNT = 40;

export function FileDiff({ reviewId, fileIndex }: ActionInputs["openFileDiff"]): ReactNode {
  const result = useAsyncValue(
    useCallback(() => bridge.openFileDiff({ reviewId, fileIndex }), [reviewId, fileIndex]),
    undefined,
  );
  const readBlock = useCallback<BlockReader>(
    (index, isFolded) => bridge.readDiffBlock({ reviewId, fileIndex, index, isFolded }),
    [reviewId, fileIndex],
  );
  if (!result) return <p className="file-remark aside">Comparing…</p>;
  if ("error" in result) return <p className="file-remark">It cannot be compared: {result.error}</p>;
  return (
    <BlockSource value={readBlock}>
      <DiffRows diff={result.value} />
    </BlockSource>
  );
}

function DiffRows({ diff }: { diff: FileDiffView }): ReactNode {
  const [isExpanded, setIsExpanded] = useState(false);
  const previewRows = useMemo(() => diff.firstBlock.slice(0, PREVIEW_ROW_COUNT), [diff]);
  const hiddenCount = diff.blocks.reduce((sum, { rows }) => sum + rows, 0) - previewRows.length;
  return (
    <>
      <div className="request-text">
        {isExpanded ? <BlockList card={diff} /> : <Rows rows={previewRows} />}
      </div>
      {hiddenCount > 0 && (
        <button
          className="link file-remark"
          aria-expanded={isExpanded}
          onClick={() => setIsExpanded(!isExpanded)}
        >
          {isExpanded ? "Show less" : `Show ${formatCount(hiddenCount, "more line")}`}
        </button>
      )}
    </>
  );
}
