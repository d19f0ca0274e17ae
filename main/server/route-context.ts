import type { ProcessOrigin } from "../../app/protocol/process-origin.ts";

/** A POST request whose body is fully read. */
export interface RouteContext {
  body: unknown;
  query: URLSearchParams;
  /** Whether it arrived on `remote.sock`. */
  remote: boolean;
  /** The process and terminal that the caller claims to run in. */
  origin?: ProcessOrigin;
  /** Aborted when the connection closes. */
  disconnectSignal: AbortSignal;
}
