import { type ReactNode, useEffect, useState } from "react";
import type {
  RestoreFileView,
  RestorePreviewView,
  RestoreResultView,
  Result,
} from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { Dialog } from "../components/Dialog.tsx";
import { RiskIcon } from "../components/RiskIcon.tsx";
import { formatCount } from "../format-count.ts";
import { FileList, FileName, FileProblems, RemovedRefs } from "./FileList.tsx";

interface Props {
  /** The main process's answer to the action that previews the restore. */
  pendingPreview: Promise<Result<RestorePreviewView>>;
  onClose: () => void;
  onRestored?: () => void;
}

/** Previews a restore, applies the files that are ticked, and reports the result. */
export function RestoreDialog({ pendingPreview, onClose, onRestored }: Props): ReactNode {
  const [previewResult, setPreviewResult] = useState<Result<RestorePreviewView>>();
  const [selection, setSelection] = useState<boolean[]>([]);
  const [result, setResult] = useState<Result<RestoreResultView> | "pending">();
  useEffect(() => {
    void pendingPreview.then((loaded) => {
      setPreviewResult(loaded);
      if ("value" in loaded) setSelection(loaded.value.files.map(({ isSelected }) => isSelected));
    });
  }, [pendingPreview]);

  if (typeof result === "object") return <ResultDialog result={result} onClose={onClose} />;
  const preview = previewResult && "value" in previewResult ? previewResult.value : undefined;
  const indexes = [...selection.keys()].filter((index) => selection[index]);
  const restoreFiles = (): void => {
    setResult("pending");
    void bridge.applyRestore({ previewId: preview!.previewId, indexes }).then(setResult).then(onRestored);
  };
  const hasFiles = selection.length > 0;
  const button = (
    <button
      className="primary"
      disabled={indexes.length === 0 || result === "pending"}
      onClick={restoreFiles}
    >
      Restore files
    </button>
  );
  return (
    <Dialog
      title="Restore saved files"
      onClose={onClose}
      closeLabel={previewResult && (!hasFiles || result) ? "Close" : "Cancel"}
      buttons={(hasFiles || !previewResult) && button}
      wide
    >
      <p role="status">
        {!previewResult && "Comparing the saved files with the disk…"}
        {previewResult && "error" in previewResult && `Nothing can be restored: ${previewResult.error}`}
        {result === "pending"
          ? `Restoring ${formatCount(indexes.length, "file")}…`
          : preview && <Summary preview={preview} />}
      </p>
      {preview && !result && (
        <>
          {hasFiles &&
            preview.warnings?.map((warning) => (
              <p key={warning} className="restore-warning">
                <RiskIcon severity="caution" /> {warning}
              </p>
            ))}
          {hasFiles && !preview.hasEndTime && (
            <p className="restore-warning">
              <RiskIcon severity="caution" /> The end of the agent’s work was not recorded, so files that have
              changed since may not be marked.
            </p>
          )}
          {hasFiles && <FileSelection files={preview.files} selection={selection} onChange={setSelection} />}
          <FileProblems title="Cannot be restored" files={preview.unavailable} />
          <RemovedRefs refs={preview.removedRefs} />
        </>
      )}
    </Dialog>
  );
}

function Summary({ preview }: { preview: RestorePreviewView }): ReactNode {
  const { files, unavailable, directory, unchangedCount, problem, canUndo } = preview;
  const unchanged =
    unchangedCount > 0 && ` ${formatCount(unchangedCount, "file is", "files are")} already as saved.`;
  if (files.length === 0)
    return (
      <>
        {problem ?? (unavailable.length > 0 ? "No file can be restored." : "No file needs restoring.")}
        {unchanged}
      </>
    );
  return (
    <>
      In <FileName name={directory} />.{" "}
      {canUndo
        ? "What is there now is saved first, so you can undo this."
        : "Copies are turned off, so this cannot be undone."}
      {unavailable.length > 0 && ` ${formatCount(unavailable.length, "file")} cannot be restored.`}
      {unchanged} {problem}
    </>
  );
}

interface FileSelectionProps {
  files: RestoreFileView[];
  selection: boolean[];
  onChange: (selection: boolean[]) => void;
}

function FileSelection({ files, selection, onChange }: FileSelectionProps): ReactNode {
  const selectedCount = selection.filter(Boolean).length;
  const changedCount = files.filter(({ isChangedSince }) => isChangedSince).length;
  // A file is ticked only together with the file that it requires.
  const toggleFile = (toggledIndex: number, isTicked: boolean): void =>
    onChange(
      selection.map((isSelected, index) => {
        const isLinked = isTicked
          ? files[toggledIndex]!.requiredIndex === index
          : files[index]!.requiredIndex === toggledIndex;
        return index === toggledIndex || isLinked ? isTicked : isSelected;
      }),
    );
  return (
    <div>
      {changedCount > 0 && (
        <p className="restore-warning">
          <RiskIcon severity="caution" /> {formatCount(changedCount, "file has", "files have")} changed since
          then, and {changedCount === 1 ? "is" : "are"} restored only if you tick{" "}
          {changedCount === 1 ? "it" : "them"}.
        </p>
      )}
      {files.length > 1 && (
        <p className="selection-bar">
          <b>
            {selectedCount.toLocaleString("en")} of {formatCount(files.length, "file")}
          </b>
          <button className="link" onClick={() => onChange(selection.map(() => true))}>
            Select all
          </button>
          <button className="link" onClick={() => onChange(selection.map(() => false))}>
            Select none
          </button>
        </p>
      )}
      <FileList
        label="Files to restore"
        files={files}
        renderFile={({ name, description, isChangedSince }, index) => (
          <label>
            <input
              type="checkbox"
              checked={selection[index]}
              onChange={({ target }) => toggleFile(index, target.checked)}
            />
            <span className="file-row">
              <FileName name={name} />{" "}
              <span className="aside">
                {isChangedSince && <span className="tag">Changed since</span>} {description}
              </span>
            </span>
          </label>
        )}
      />
    </div>
  );
}

function ResultDialog({
  result,
  onClose,
}: {
  result: Result<RestoreResultView>;
  onClose: () => void;
}): ReactNode {
  if ("error" in result)
    return (
      <Dialog title="The restore did not finish" closeLabel="Close" onClose={onClose}>
        <p>{result.error}</p>
      </Dialog>
    );
  const { restoredCount, failures, canUndo } = result.value;
  const total = formatCount(restoredCount + failures.length, "file");
  const title =
    failures.length === 0
      ? `Restored ${total}`
      : `Restored ${restoredCount.toLocaleString("en")} of ${total}`;
  return (
    <Dialog title={title} closeLabel="Close" onClose={onClose} wide={failures.length > 0}>
      {restoredCount > 0 && (
        <p>
          {canUndo
            ? "To undo this, restore its own entry at the top of History."
            : "No copy was saved, so this cannot be undone."}
        </p>
      )}
      <FileProblems title="Not restored" files={failures} />
    </Dialog>
  );
}
