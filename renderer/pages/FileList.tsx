import { type ReactNode, useState } from "react";
import type { DisplayText, FileProblemView, RemovedRefView } from "../../app/protocol/bridge.ts";
import { PAGE_SIZE, PagedList } from "../components/PagedList.tsx";
import { SearchBox } from "../components/SearchBox.tsx";
import { PlainText } from "../text/TextRuns.tsx";

interface FileListProps<File> {
  label: string;
  files: readonly File[];
  /** `index` is that in `files`, whatever the filter shows. */
  renderFile: (file: File, index: number) => ReactNode;
}

/** Renders `files` a page at a time, with a filter if they do not fit on one. */
export function FileList<File extends { name: DisplayText }>({
  label,
  files,
  renderFile,
}: FileListProps<File>): ReactNode {
  const [filter, setFilter] = useState("");
  const search = filter.toLowerCase();
  const indexes = [...files.keys()].filter(
    (index) => !search || files[index]!.name.toLowerCase().includes(search),
  );
  if (files.length === 0) return null;
  return (
    <div className="file-list">
      {files.length > PAGE_SIZE && (
        <SearchBox label={`Search ${label.toLowerCase()}`} value={filter} onChange={setFilter} />
      )}
      <PagedList
        label={label}
        items={indexes}
        renderItem={(index) => <li key={index}>{renderFile(files[index]!, index)}</li>}
      />
      {indexes.length === 0 && <p className="aside">Nothing matches.</p>}
    </div>
  );
}

export function FileName({ name }: { name: DisplayText }): ReactNode {
  return (
    <code>
      <PlainText text={name} />
    </code>
  );
}

export function FileProblems({ title, files }: { title: string; files: FileProblemView[] }): ReactNode {
  if (files.length === 0) return null;
  return (
    <div>
      <p>
        <b>{title}</b>
      </p>
      <FileList
        label={title}
        files={files}
        renderFile={({ name, reason }) => (
          <span className="file-row">
            <FileName name={name} /> <span className="aside">{reason}</span>
          </span>
        )}
      />
    </div>
  );
}

/** A restore never writes to `.git`, so each ref comes with the command that brings it back. */
export function RemovedRefs({ refs }: { refs: RemovedRefView[] }): ReactNode {
  return refs.map(({ kind, name, commitId, command }, index) => (
    <div key={index} className="removed-ref">
      <p>
        The {kind} <FileName name={name} /> was at <code>{commitId.slice(0, 12)}</code>. To bring it back,
        run:
      </p>
      <p className="command">
        <FileName name={command} />
      </p>
    </div>
  ));
}
