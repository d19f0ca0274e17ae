import { type FormEvent, type ReactNode, useState } from "react";
import type { DisplayText } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { Dialog } from "../components/Dialog.tsx";
import { formatCount } from "../format-count.ts";
import { useAppStore } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { useAsyncValue } from "../use-async-value.ts";
import { LimitSetting, SwitchSetting } from "./Setting.tsx";

const RETENTION_DAY_OPTIONS = [1, 3, 7, 14, 30];
const MEGABYTE_OPTIONS = [512, 1024, 2048, 4096, 10_240];

export function SnapshotSettings(): ReactNode {
  const settings = useAppStore((state) => state.status.settings);
  const [revision, setRevision] = useState(0);
  const status = useAsyncValue(bridge.getSnapshotStatus, JSON.stringify([settings, revision]));
  const reload = (): void => setRevision((previous) => previous + 1);
  return (
    <>
      <h2>Saved files</h2>
      <ul className="items">
        <SwitchSetting
          name="snapshots"
          label="Save copies"
          description="Keep an encrypted copy of what an agent deletes or overwrites, secrets included, so that History can restore it."
        />
        <LimitSetting
          name="snapshotRetentionDays"
          label="Keep copies for"
          description="Older copies are erased."
          options={RETENTION_DAY_OPTIONS}
          formatOption={(days) => formatCount(days, "day")}
          confirmLabel="Erase older copies"
          warning="Anything older is erased now, and cannot be brought back."
        />
        <LimitSetting
          name="snapshotMaxMegabytes"
          label="Use at most"
          description="The oldest copies make room. One session gets a quarter, and one copy at most 256 MiB or 20,000 files."
          options={MEGABYTE_OPTIONS}
          formatOption={(megabytes) => formatBytes(megabytes * 2 ** 20)}
          confirmLabel="Lower the limit"
          warning="The oldest copies that exceed it are erased, and cannot be brought back."
        />
        <SpaceUsed usedBytes={status?.usedBytes} isLoading={!status} onDelete={reload} />
        <ExcludedProjects paths={status?.excludedProjects ?? []} onChange={reload} />
      </ul>
    </>
  );
}

function formatBytes(byteCount: number): string {
  const exponent = Math.min(3, Math.max(1, Math.floor(Math.log2(byteCount) / 10)));
  return `${Number((byteCount / 1024 ** exponent).toFixed(1))} ${["KiB", "MiB", "GiB"][exponent - 1]}`;
}

function SpaceUsed(props: { usedBytes?: number; isLoading: boolean; onDelete: () => void }): ReactNode {
  const { usedBytes, isLoading, onDelete } = props;
  const [isConfirming, setIsConfirming] = useState(false);
  const [error, setError] = useState("");
  const deleteSavedFiles = async (): Promise<void> => {
    setIsConfirming(false);
    const result = await bridge.deleteSavedFiles();
    setError("error" in result ? `Deleting did not finish: ${result.error}` : "");
    onDelete();
  };
  const usage =
    usedBytes === undefined
      ? "The saved files cannot be opened."
      : usedBytes
        ? formatBytes(usedBytes)
        : "Nothing is saved.";
  return (
    <li className="setting">
      <div>
        <h3>Space used</h3>
        <p className="aside" role="status">
          {error || (isLoading ? "…" : usage)}
        </p>
      </div>
      <button onClick={() => setIsConfirming(true)}>Delete saved files</button>
      {isConfirming && (
        <Dialog
          title="Delete all saved files?"
          onClose={() => setIsConfirming(false)}
          buttons={
            <button className="destructive" onClick={() => void deleteSavedFiles()}>
              Delete
            </button>
          }
        >
          <p>Nothing that agents have deleted or overwritten so far can be restored afterwards.</p>
        </Dialog>
      )}
    </li>
  );
}

function ExcludedProjects({ paths, onChange }: { paths: DisplayText[]; onChange: () => void }): ReactNode {
  const [draft, setDraft] = useState("");
  const [error, setError] = useState("");
  const excludeProject = async (event: FormEvent): Promise<void> => {
    event.preventDefault();
    const result = await bridge.excludeProject({ path: draft.trim() });
    setError("error" in result ? result.error : "");
    if ("value" in result) setDraft("");
    onChange();
  };
  return (
    <li className="excluded-projects">
      <div>
        <label htmlFor="excluded-project">Projects to leave out</label>
        <p id="excluded-project-description" className="aside">
          No copy is saved of anything in these directories. Earlier copies stay until they expire.
        </p>
        {paths.map((path, index) => (
          <p key={index} className="toolbar">
            <code>
              <PlainText text={path} />
            </code>
            <button
              className="link"
              aria-label={`Remove ${path}`}
              onClick={() => void bridge.includeProject({ index }).then(onChange)}
            >
              Remove
            </button>
          </p>
        ))}
        <form className="toolbar" onSubmit={(event) => void excludeProject(event)}>
          <input
            id="excluded-project"
            aria-describedby="excluded-project-description"
            type="text"
            placeholder="~/code/shop"
            maxLength={4000}
            value={draft}
            onChange={({ target }) => setDraft(target.value)}
          />
          <button disabled={!draft.trim()}>Leave out</button>
        </form>
        {error && <p role="alert">{error}</p>}
      </div>
    </li>
  );
}
