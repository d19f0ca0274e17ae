import type { ReactNode } from "react";
import type { AffectedFile, HistoryEntry } from "../../app/protocol/bridge.ts";
import { hasNotRun } from "../../app/protocol/ending-labels.ts";
import { ConsequenceText } from "../components/ConsequenceText.tsx";
import { RiskIcon } from "../components/RiskIcon.tsx";
import { formatCount } from "../format-count.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { formatTimestamp } from "../time.ts";
import { FileList, FileName } from "./FileList.tsx";

const ACTION_LABELS: Record<AffectedFile["action"], string> = {
  write: "Write",
  overwrite: "Overwrite",
  delete: "Delete",
};
const RESULT_SENTENCES = { ran: "It ran.", failed: "It ran and failed." };

/** What was known about the call of `entry` before it ran. With `foldsFiles`, its list of files starts closed. */
export function HistoryDetails({
  entry,
  foldsFiles,
}: {
  entry: HistoryEntry;
  foldsFiles: boolean;
}): ReactNode {
  const { arrivedAt, folder, result, findings = [], consequences = [], effects = [], files = [] } = entry;
  const { omittedCounts = {} } = entry;
  // A push is both a consequence and an effect.
  const sentences = new Map(
    [...consequences, ...effects.map(({ description }) => description)].map((parts) => [
      JSON.stringify(parts),
      parts,
    ]),
  );
  return (
    <>
      <p className="aside">
        {formatTimestamp(arrivedAt)}
        {folder && " in "}
        <PlainText text={folder} />. {entry.isReadOnly && "It only reads. "}
        {result ? RESULT_SENTENCES[result] : hasNotRun(entry) && "It did not run."}
      </p>
      {findings.length > 0 && (
        <ul className="findings" aria-label="Findings">
          {findings.map(({ severity, message }, index) => (
            <li key={index} className={severity}>
              <RiskIcon severity={severity} />
              <p>
                <PlainText text={message} />
              </p>
            </li>
          ))}
        </ul>
      )}
      <Omission count={omittedCounts.findings} noun="finding" />
      {sentences.size > 0 && (
        <ul className="consequences" aria-label="Consequences">
          {[...sentences].map(([key, parts]) => (
            <li key={key}>
              <ConsequenceText parts={parts} />
            </li>
          ))}
        </ul>
      )}
      <Omission count={omittedCounts.effects} noun="consequence" />
      {files.length > 0 && (
        <details className="affected-files" open={!foldsFiles}>
          <summary>
            {hasNotRun(entry) ? "Would have changed" : "Changes"}{" "}
            {formatCount(files.length + (omittedCounts.files ?? 0), "path")}
          </summary>
          <FileList
            label="Affected files"
            files={files.map((file) => ({ ...file, name: file.path }))}
            renderFile={({ name, action, isLost, lineCounts }) => (
              <span className="file-row">
                <FileName name={name} />{" "}
                <span className="aside">
                  {ACTION_LABELS[action]}
                  {lineCounts && `, +${lineCounts.added} −${lineCounts.removed} lines`}
                  {isLost && ", git cannot restore it"}
                </span>
              </span>
            )}
          />
          <Omission count={omittedCounts.files} noun="path" />
        </details>
      )}
    </>
  );
}

function Omission({ count, noun }: { count: number | undefined; noun: string }): ReactNode {
  return count && <p className="aside">Not recorded: {formatCount(count, `more ${noun}`)}.</p>;
}
