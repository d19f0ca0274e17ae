// Finds the credential files of two checkpoints, also under another name.
import { isCredentialPath } from "../../app/analysis/paths/credential-files.ts";
import { collapseDotSegments, getParentPath, toAbsolutePath } from "../../app/text/paths.ts";
import type { ChangedFile } from "./change-model.ts";
import { CheckpointReader } from "./checkpoint-reader.ts";
import type { FileEntry, Manifest, SavedEntry } from "./model.ts";
import { yieldIfDue } from "./time-slice.ts";

const MAX_LINK_DEPTH = 8;
/** Every batch of diffs reads and analyzes these entries. */
const MAX_TOTAL_BYTES = 128 * 1024;
const MAX_ENTRY_COUNT = 64;

/** Sets `isCredentialFile` on `files`, and returns `NetChanges.credentialEntries`. */
export async function markCredentialFiles(
  files: ChangedFile[],
  before: Manifest,
  after: Manifest,
): Promise<FileEntry[]> {
  if (files.length === 0) return [];
  const oldEntries = await listCredentialEntries(before, files);
  const entries = [...oldEntries, ...(await listCredentialEntries(after, files))];
  const paths = new Set(entries.map(({ path }) => path));
  // Content that is new cannot make another file a credential file, or it could hide that file's diff.
  const oldKeys = new Set(oldEntries.filter(({ size }) => size > 0).map(getContentKey));
  const isCopy = (entry: SavedEntry | undefined): boolean =>
    entry?.type === "file" && "blobId" in entry.content && oldKeys.has(getContentKey(entry));
  for (const file of files)
    file.isCredentialFile =
      [file.path, file.renamedFrom, file.renamedTo].some(
        (path) => path !== undefined && (paths.has(path) || isCredentialPath(path)),
      ) ||
      isCopy(file.before) ||
      isCopy(file.after);

  const distinctEntries = [...new Map(entries.map((entry) => [getContentKey(entry), entry])).values()];
  let totalBytes = 0;
  return distinctEntries
    .sort((left, right) => left.size - right.size)
    .filter(({ size }, index) => index < MAX_ENTRY_COUNT && (totalBytes += size) <= MAX_TOTAL_BYTES);
}

function getContentKey({ content }: FileEntry): string {
  return "blobId" in content ? content.blobId : content.objectId;
}

/** Lists the files that credential names lead to. Of the committed names, only those in the root and in `files` count. */
async function listCredentialEntries(manifest: Manifest, files: ChangedFile[]): Promise<FileEntry[]> {
  const { root } = manifest;
  const reader = new CheckpointReader(manifest);
  const paths = new Set([
    ...reader.listNames(root).names.map((name) => `${root}/${name}`),
    ...[...manifest.entries, ...files].map(({ path }) => path),
  ]);
  const entries: FileEntry[] = [];
  for (const path of paths) {
    await yieldIfDue();
    if (!isCredentialPath(path)) continue;
    let state = reader.getState(path);
    for (let depth = 0; state.type === "link" && depth < MAX_LINK_DEPTH; depth++)
      state = reader.getState(collapseDotSegments(toAbsolutePath(getParentPath(state.path), state.target)));
    if (state.type === "file") entries.push(state);
  }
  return entries;
}
