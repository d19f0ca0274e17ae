import * as z from "zod/mini";
import { tryParseJson } from "../../text/errors.ts";

const notebookSchema = z.object({
  cells: z.array(
    z.object({ id: z.optional(z.string()), source: z.union([z.string(), z.array(z.string())]) }),
  ),
});

/** Returns the source of the cell `id` in the notebook `json`. `cell-3` names the cell at index 3. */
export function readCellSource(json: string, id: string | undefined): string | undefined {
  if (id === undefined) return undefined;
  const cells = notebookSchema.safeParse(tryParseJson(json)).data?.cells ?? [];
  const cell = cells.find((candidate) => candidate.id === id) ?? cells[Number(/^cell-(\d+)$/.exec(id)?.[1])];
  return cell && [cell.source].flat().join("");
}
