import { type ReactNode, useCallback, useState } from "react";
import type { ActionResults, HistoryFilter } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { formatCount } from "../format-count.ts";
import { Dialog } from "../components/Dialog.tsx";
import { SearchBox } from "../components/SearchBox.tsx";
import { useAppStore } from "../state.ts";
import { HistoryFilters } from "./HistoryFilters.tsx";
import { HistoryGroups } from "./HistoryGroups.tsx";
import { PageFrame } from "./PageFrame.tsx";
import { RestoreDialog } from "./RestoreDialog.tsx";
import { useAsyncValue } from "../use-async-value.ts";

export function HistoryPage(): ReactNode {
  const storeRevision = useAppStore((state) => state.storeRevision);
  const [filter, setFilter] = useState<HistoryFilter>({});
  const [pageCount, setPageCount] = useState(1);
  const [isClearing, setIsClearing] = useState(false);
  const [deletesSavedFiles, setDeletesSavedFiles] = useState(true);
  const [pendingPreview, setPendingPreview] = useState<Promise<ActionResults["previewRestore"]>>();
  const [notice, setNotice] = useState("");
  const [clearError, setClearError] = useState("");
  // The main process lists the cause of a failed clear in `status.problems` until it is resolved.
  const hasProblem = useAppStore((state) =>
    state.status.problems.some(({ alertId }) => alertId === undefined),
  );
  if (clearError && !hasProblem) setClearError("");
  const results = useAsyncValue(
    useCallback(() => fetchHistoryPages(filter, pageCount), [filter, pageCount]),
    storeRevision,
  );

  const updateFilter = (change: HistoryFilter): void => {
    setFilter({ ...filter, ...change });
    setPageCount(1);
  };
  const exportHistory = async (): Promise<void> => {
    const result = await bridge.exportHistory(filter);
    if ("error" in result) setNotice(`Nothing was exported: ${result.error}`);
    else
      setNotice(
        result.value === undefined ? "" : `Exported ${formatCount(result.value, "entry", "entries")}.`,
      );
  };
  const clearHistory = async (): Promise<void> => {
    setIsClearing(false);
    const deletion = deletesSavedFiles ? await bridge.deleteSavedFiles() : { value: undefined };
    const clearing = await bridge.clearHistory();
    setNotice("error" in deletion ? `Saved files were not deleted: ${deletion.error}` : "");
    setClearError("error" in clearing ? `Clearing did not finish: ${clearing.error}` : "");
  };

  return (
    <PageFrame
      title="History"
      description="Every request and watched call, and how it ended. Secrets are masked before anything is stored."
    >
      <div className="toolbar">
        <SearchBox
          label="Search history"
          value={filter.search ?? ""}
          onChange={(text) => updateFilter({ search: text })}
        />
        <button onClick={() => void exportHistory()}>Export…</button>
        <button onClick={() => setIsClearing(true)}>Clear…</button>
      </div>
      <HistoryFilters onChange={updateFilter} />
      <p role="status">{notice || clearError}</p>
      {results?.entries.length === 0 && (
        <p className="empty">
          {Object.values(filter).some((value) => value !== undefined && value !== "")
            ? "Nothing matches."
            : "Nothing has been asked yet."}
        </p>
      )}
      {results && (
        <HistoryGroups
          page={results}
          search={filter.search}
          onRestore={(input) => setPendingPreview(bridge.previewRestore(input))}
        />
      )}
      {results?.more && <button onClick={() => setPageCount(pageCount + 1)}>Show older</button>}
      {pendingPreview && (
        <RestoreDialog pendingPreview={pendingPreview} onClose={() => setPendingPreview(undefined)} />
      )}
      {isClearing && (
        <Dialog
          title="Clear all history?"
          onClose={() => setIsClearing(false)}
          buttons={
            <button className="destructive" onClick={() => void clearHistory()}>
              Clear history
            </button>
          }
        >
          <p>Every entry is erased, whatever the filters show, and cannot be brought back. Rules are kept.</p>
          <label className="check">
            <input
              type="checkbox"
              checked={deletesSavedFiles}
              onChange={({ target }) => setDeletesSavedFiles(target.checked)}
            />
            Delete saved files too. Without their entries, they cannot be restored.
          </label>
        </Dialog>
      )}
    </PageFrame>
  );
}

async function fetchHistoryPages(
  filter: HistoryFilter,
  pageCount: number,
): Promise<ActionResults["searchHistory"]> {
  const results: ActionResults["searchHistory"] = { entries: [], sessions: [], more: true };
  for (let page = 0; page < pageCount && results.more; page++) {
    const { entries, sessions, more } = await bridge.searchHistory({
      filter,
      before: results.entries.at(-1)?.id,
    });
    results.entries.push(...entries);
    results.sessions.push(...sessions);
    results.more = more;
  }
  return results;
}
