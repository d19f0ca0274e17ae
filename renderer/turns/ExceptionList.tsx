import {
  Ban,
  CircleCheck,
  CloudUpload,
  FileX,
  FolderOutput,
  Info,
  type LucideIcon,
  OctagonAlert,
  PackagePlus,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { HistoryEntry, Result, TurnReviewView } from "../../app/protocol/bridge.ts";
import { hasNotRun } from "../../app/protocol/ending-labels.ts";
import { formatCount } from "../format-count.ts";
import { Excerpt } from "../pages/Excerpt.tsx";
import { FileName } from "../pages/FileList.tsx";
import { describeEnding } from "../pages/HistoryItem.tsx";
import { ConsequenceText } from "../components/ConsequenceText.tsx";
import { PlainText } from "../text/TextRuns.tsx";
import { type CallEffect, findExceptions, type Summaries } from "./exceptions.ts";
import { ChangedFile, type FileActions } from "./ChangedFiles.tsx";
import { PagedList } from "../components/PagedList.tsx";

interface Props extends FileActions {
  review: TurnReviewView;
  /** Undefined while the contents of the files are being checked. */
  summaryResult: Result<Summaries> | undefined;
}

/** Renders one `li`. Those beyond the first page are never called. */
type RowRenderer = (key: number) => ReactNode;

interface Group {
  title: string;
  Icon: LucideIcon;
  rows: RowRenderer[];
}

const INITIAL_ROW_COUNT = 5;

export function ExceptionList({ review, summaryResult, onRestore }: Props): ReactNode {
  const summaries = summaryResult && "value" in summaryResult ? summaryResult.value : [];
  const groups = listGroups(review, summaries, onRestore).filter(({ rows }) => rows.length > 0);
  const uncheckedCount = summaries.filter((summary) => summary?.problem).length;
  const gaps: string[] = [...review.gaps];
  if (summaryResult && "error" in summaryResult)
    gaps.push(`The contents of the changed files could not be checked: ${summaryResult.error}`);
  if (uncheckedCount > 0)
    gaps.push(
      `The contents of ${uncheckedCount.toLocaleString("en")} of the changed files were not checked. Each says why.`,
    );
  if (review.entries.some(({ omittedCounts }) => omittedCounts?.effects))
    gaps.push("A call had more effects than its entry keeps.");
  const toolCallCount = review.entries.filter(
    (entry) => entry.kind === "tool" && !entry.isReadOnly && !hasNotRun(entry),
  ).length;
  if (toolCallCount > 0)
    gaps.push(
      `${formatCount(toolCallCount, "call")} used a tool, such as an MCP server's, that may send or change things elsewhere. That was not checked.`,
    );
  return (
    <section className="exceptions" aria-label="Exceptions" aria-busy={!summaryResult}>
      {groups.map(({ title, Icon, rows }) => (
        <div key={title} className="exception-group">
          <h2>
            <Icon aria-hidden /> {title}
          </h2>
          <PagedList
            label={title}
            items={rows}
            initialCount={INITIAL_ROW_COUNT}
            renderItem={(renderRow, index) => renderRow(index)}
          />
        </div>
      ))}
      <div role="status">
        {!summaryResult && <p className="turn-note aside">Checking the contents of the changed files…</p>}
        {summaryResult && groups.length === 0 && <NoExceptions review={review} hasGaps={gaps.length > 0} />}
      </div>
      {gaps.map((gap) => (
        <p key={gap} className="turn-note">
          <Info aria-hidden /> <span>{gap}</span>
        </p>
      ))}
    </section>
  );
}

function NoExceptions({ review, hasGaps }: { review: TurnReviewView; hasGaps: boolean }): ReactNode {
  return (
    <div className="no-exceptions">
      <h2>
        {!hasGaps && <CircleCheck aria-hidden />}
        {hasGaps ? "No exceptions in what could be checked" : "No exceptions found"}
        {review.isRunning && " so far"}
      </h2>
      <p className="aside">
        {review.isCompared &&
          !hasGaps &&
          "Apart from build output, no file that git lacks was deleted or overwritten. "}
        No recorded call was refused, or was found to push, upload, install or write outside the project. What
        a program does on its own beyond the project is not seen.
      </p>
    </div>
  );
}

function listGroups(
  review: TurnReviewView,
  summaries: Summaries,
  onRestore: FileActions["onRestore"],
): Group[] {
  const exceptions = findExceptions(review, summaries);
  const createRow =
    (renderContent: () => ReactNode): RowRenderer =>
    (key: number) => <li key={key}>{renderContent()}</li>;
  const createFileRow = (index: number): RowRenderer =>
    createRow(() => (
      <ChangedFile
        key={review.files[index]!.name}
        {...{ review, index, onRestore }}
        summary={summaries[index]}
        isException
      />
    ));
  const createEffectRow = ({ entry, description }: CallEffect): RowRenderer =>
    createRow(() => (
      <p>
        <ConsequenceText parts={description} />{" "}
        {entry.ending !== "unasked" || entry.result === "failed" ? (
          <span className="aside">{describeEnding(entry)}</span>
        ) : null}
      </p>
    ));
  const createCallRow = (entry: HistoryEntry): RowRenderer => createRow(() => <CallSummary entry={entry} />);
  const predictedRows = exceptions.predictedLosses.map((name) =>
    createRow(() => (
      <p>
        <FileName name={name} /> <span className="aside">A call was about to delete or replace it.</span>
      </p>
    )),
  );
  const dependencyRows = exceptions.dependencies.map(({ name, version, manifest }) =>
    createRow(() => (
      <p>
        <FileName name={name} /> <FileName name={version} />{" "}
        <span className="aside">
          in <PlainText text={manifest} />
        </span>
      </p>
    )),
  );
  return [
    {
      title: "Deleted or overwritten, and not in git",
      Icon: FileX,
      rows: [...exceptions.lostFiles.map(createFileRow), ...predictedRows],
    },
    { title: "Left this machine", Icon: CloudUpload, rows: exceptions.outboundEffects.map(createEffectRow) },
    {
      title: "New dependencies",
      Icon: PackagePlus,
      rows: [...dependencyRows, ...exceptions.installs.map(createEffectRow)],
    },
    {
      title: "Outside the project",
      Icon: FolderOutput,
      rows: exceptions.outsideChanges.map(createEffectRow),
    },
    {
      title: "Warnings in changed files",
      Icon: TriangleAlert,
      rows: exceptions.flaggedFiles.map(createFileRow),
    },
    { title: "Dangerous calls", Icon: OctagonAlert, rows: exceptions.dangerousCalls.map(createCallRow) },
    { title: "Refused", Icon: Ban, rows: exceptions.refusals.map(createCallRow) },
  ];
}

function CallSummary({ entry }: { entry: HistoryEntry }): ReactNode {
  const detail = entry.reason ?? entry.rule ?? entry.findings?.[0]?.message;
  return (
    <>
      <Excerpt text={entry.text} />
      <p className="aside">
        {describeEnding(entry)}
        {detail && (
          <>
            {" · "}
            <PlainText text={detail} />
          </>
        )}
      </p>
    </>
  );
}
