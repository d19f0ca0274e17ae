import { type ReactNode, useCallback, useId } from "react";
import { bridge } from "../bridge.ts";
import { useAsyncValue } from "../use-async-value.ts";
import { FileList, FileName, FileProblems, RemovedRefs } from "./FileList.tsx";

/** Lists the saved files of a history entry. */
export function SavedFiles({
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
      <b>Saved files</b>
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
