// The entry of the store's worker thread.
export { default } from "./jobs.ts";
