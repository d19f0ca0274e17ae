import { loadChunk } from "../app/platform/chunk-loader.ts";

// The bundle of `index.ts`.
loadChunk("./main.cjs");
