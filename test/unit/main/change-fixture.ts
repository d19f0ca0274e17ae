import { join } from "node:path";
import { unpackBlock } from "../../../app/view/row-buffer.ts";
import { ChangeReader } from "../../../main/core/change-reader.ts";
import { executeJob } from "../../../main/core/jobs.ts";
import { createTestRepository } from "../test-repository.ts";
import { createSaveOptions, openSnapshotRunner } from "./snapshot-fixture.ts";

const SIGNS = { added: "+", removed: "-", context: " " };

/** Creates a repository with `files` committed, a store, and a `ChangeReader` whose jobs run on the current thread. */
export function createChangeFixture(files: Record<string, string | Uint8Array> = {}) {
  const repository = createTestRepository(files);
  const dataDirectory = join(repository.home, "data");
  const runSnapshotJob = openSnapshotRunner(dataDirectory);
  const reader = new ChangeReader(runSnapshotJob, async (job) => structuredClone(executeJob(job)));
  const saveCheckpoint = async (overrides = {}) => {
    const job = { ...createSaveOptions(repository.cwd), withheldPaths: [], startsTurn: true, ...overrides };
    return (await runSnapshotJob("saveCheckpoint", job)).id;
  };

  /** Returns each file of `changes` by name, with its summary and all of its rows, folded ones included, as `lines`. */
  async function renderFiles(changes) {
    const summaries = await reader.summarizeFiles(changes);
    const diffs = await reader.renderDiffs(changes, [...changes.files.keys()]);
    const entries = changes.files.map((file, index) => {
      const { firstBlock, laterBlocks, foldedBlocks, summary } = diffs[index];
      const rows = [...firstBlock, ...[...laterBlocks, ...foldedBlocks].flatMap(unpackBlock)];
      const lines = rows.map(
        ({ style, runs }) => (SIGNS[style] ?? "") + runs.map(({ text }) => text).join(""),
      );
      const view = {
        ...file,
        ...summaries[index],
        renderedSummary: summary,
        diffFindings: diffs[index].findings,
        rows,
        lines,
      };
      return [file.path.slice(repository.cwd.length + 1), view];
    });
    return Object.fromEntries(entries);
  }

  /** Runs `turn`, a function or a shell script, between two checkpoints. */
  async function reviewTurn(turn, overrides = {}) {
    const beforeId = await saveCheckpoint(overrides);
    if (typeof turn === "string") repository.runShell(turn);
    else turn();
    const changes = await runSnapshotJob("listNetChanges", {
      beforeId,
      afterId: await saveCheckpoint(overrides),
    });
    return { changes, files: await renderFiles(changes) };
  }
  return { ...repository, dataDirectory, reader, runSnapshotJob, saveCheckpoint, renderFiles, reviewTurn };
}

export function pickField(files: Record<string, unknown>, field: string) {
  return Object.fromEntries(Object.entries(files).map(([name, file]) => [name, file[field]]));
}
