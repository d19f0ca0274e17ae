import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useCallback, useId, useState } from "react";
import type { ActionInputs, HistoryEntry } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { useAsyncValue } from "../use-async-value.ts";
import { FileList, FileName, FileProblems, RemovedRefs } from "./FileList.tsx";

export interface HistoryItemProps {
  entry: HistoryEntry;
  onRestore: (input: ActionInputs["previewRestore"]) => void;
}

/** The part of a history entry that lists its saved files and restores them. */
export function SavedFiles({ entry, onRestore }: HistoryItemProps): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const previewRestore = (fileIndex?: number): void => onRestore({ entryId: entry.id, fileIndex });
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <div className="saved-files">
      {entry.ending === "restored" && <p className="aside">Restoring its saved files undoes this.</p>}
      {entry.hasStandIn && <p className="aside">A copy was saved instead of asking you.</p>}
      <div className="saved-files-bar">
        <button className="link" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          <Chevron aria-hidden /> Saved files
        </button>
        <button onClick={() => previewRestore()}>Restore all…</button>
      </div>
      {isOpen && <SavedFileList entryId={entry.id} onRestore={previewRestore} />}
    </div>
  );
}

function SavedFileList({
  entryId,
  onRestore,
}: {
  entryId: number;
  onRestore: (fileIndex: number) => void;
}): ReactNode {
  const idPrefix = useId();
  const result = useAsyncValue(
    useCallback(() => bridge.listSavedFiles({ entryId }), [entryId]),
    entryId,
  );
  if (!result) return <p className="aside">Loading…</p>;
  if ("error" in result) return <p>The files cannot be listed: {result.error}</p>;
  const { files, skipped, removedRefs, problem } = result.value;
  const isEmpty = files.length + skipped.length + removedRefs.length === 0;
  return (
    <>
      {(problem || isEmpty) && <p>{problem ?? "No file was deleted or changed."}</p>}
      <FileList
        label="Saved files"
        files={files}
        renderFile={({ name, isAbsent }, index) => (
          <>
            <span id={`${idPrefix}${index}`}>
              <FileName name={name} /> {isAbsent && <span className="aside">did not exist</span>}
            </span>
            <button
              className="link"
              aria-describedby={`${idPrefix}${index}`}
              onClick={() => onRestore(index)}
            >
              Restore…
            </button>
          </>
        )}
      />
      <FileProblems title="Cannot be restored" files={skipped} />
      <RemovedRefs refs={removedRefs} />
    </>
  );
}
