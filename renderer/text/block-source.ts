import { createContext } from "react";
import type { Row } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { useAppStore } from "../state.ts";

/** Fetches the block `index` of the text that is displayed, or of its folded rows. */
export type BlockReader = (index: number, isFolded: boolean) => Promise<Row[] | undefined>;

/** By default, the text is that of the selected request. */
export const BlockSource = createContext<BlockReader>((index, isFolded) =>
  bridge[isFolded ? "readFoldedBlock" : "readBlock"]({ id: useAppStore.getState().selectedId!, index }),
);
