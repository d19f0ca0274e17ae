import type { Bridge } from "../app/protocol/bridge.ts";

/** The renderer's IPC API, exposed by the preload script. */
export const bridge = (window as unknown as { plainsight: Bridge }).plainsight;
