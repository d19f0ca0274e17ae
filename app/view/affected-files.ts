import type { Assessment } from "../assessment/assessment.ts";
import { type FileOperation, listLostFiles, type Loss } from "../assessment/operations.ts";
import type { AffectedFile } from "../protocol/history.ts";
import { collapseDotSegments, toAbsolutePath } from "../text/paths.ts";
import { countChangedLines } from "./outline.ts";

export interface RawAffectedFile extends Omit<AffectedFile, "path"> {
  /** Raw and absolute. */
  path: string;
  /** It is a target of an operation, as opposed to a file inside one. */
  isTarget: boolean;
}

const STREAM_DEVICE =
  /^\/(?:dev\/(?:null|zero|tty|std(?:out|err)|fd\/\d+|(?:tcp|udp)\/.*)|proc\/[^/]+\/fd\/.*)$/;

/** Lists the files that the operations of `assessment` change: first those that are lost, then the targets. */
export function listAffectedFiles({ request, facts, disk }: Assessment): RawAffectedFile[] {
  const { subject, cwd = "" } = request;
  const files = new Map<string, RawAffectedFile>();
  const addFile = (path: string, action: AffectedFile["action"], fields?: Partial<RawAffectedFile>): void => {
    if (!STREAM_DEVICE.test(path))
      files.set(path, { path, isTarget: false, ...files.get(path), action, ...fields });
  };
  const addLoss = (
    loss: Loss | undefined,
    action: AffectedFile["action"],
    fields?: Partial<RawAffectedFile>,
  ): void => {
    if (!loss) return;
    for (const path of [...loss.files.values()].flat()) addFile(path, action, fields);
    for (const path of [...listLostFiles(loss), ...(loss.sessionPaths ?? [])])
      addFile(path, action, { isLost: true });
  };
  const changesByPath = Map.groupBy(subject.kind === "edit" ? subject.changes : [], (change) =>
    toAbsolutePath(cwd, (change.action === "patch" && change.movedTo) || change.path),
  );
  const lineCountsByPath = new Map(
    [...changesByPath].map(([path, changes]) => [path, countChangedLines(changes)]),
  );
  for (const operation of facts.operations) {
    if (operation.type === "discard") {
      const { action, loss } = operation;
      addLoss(loss, action === "reset" || action === "switch" ? "overwrite" : "delete", { isTarget: true });
    }
    if (operation.type !== "file" || operation.access === "read") continue;
    const { access, loss, targetKind } = operation;
    const isAbsent = targetKind === "absent";
    if (access !== "write") addLoss(loss, access);
    if (isAbsent && access === "delete") continue;
    const lineCounts = lineCountsByPath.get(toAbsolutePath(cwd, operation.subject));
    for (const path of listTargetPaths(operation, disk !== undefined))
      addFile(path, isAbsent ? "write" : access, { isTarget: true, ...(lineCounts && { lineCounts }) });
  }
  const getRank = ({ isLost, isTarget }: RawAffectedFile): number => (isLost ? 0 : isTarget ? 1 : 2);
  return [...files.values()].sort((a, b) => getRank(a) - getRank(b));
}

function listTargetPaths({ paths, namedPaths, isSearch, loss }: FileOperation, hasDisk: boolean): string[] {
  if (!hasDisk) return namedPaths.map(collapseDotSegments);
  // The roots of a search are not changed themselves.
  return isSearch && loss ? [...loss.files.values()].flat() : paths;
}
