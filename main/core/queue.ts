import { EventEmitter } from "node:events";
import type { HistoryEntry, ResolutionStatus } from "../../app/protocol/bridge.ts";
import type { ApprovalRequest, UserInput } from "../../app/protocol/request.ts";
import type { RequestView } from "../../app/view/request-view.ts";
import type { ProjectMatch } from "./policy-service.ts";

/** A request with its raw text, which must not leave the main process. */
export interface PendingRequest {
  id: string;
  request: ApprovalRequest;
  bytes: number;
  /** The view of the request's own text, which reads no disk. */
  textView: RequestView;
  /** The current view: `textView` at first, and then one that includes the disk. */
  view: RequestView;
  match?: ProjectMatch;
  /** Incremented each time that `view` is replaced. */
  revision: number;
  /** The view that includes the disk is still being built. */
  isLoading?: boolean;
  /** The disk changed while the request was pending. */
  hasChanged?: boolean;
  isScreeningIncomplete?: boolean;
  arrivedAt: number;
  deadline?: number;
}

export interface Resolution {
  ending: ResolutionStatus;
  by: HistoryEntry["by"];
  /** The `FrontEnd.id` through which a person answered. Set if `by` is `user`. */
  frontEnd?: string;
  reason?: string;
  userInput?: UserInput;
}

/** A queue that can be read and observed, but not changed. */
export type ReadonlyQueue = Omit<Queue, "add" | "settle">;

/** The requests that need a person, oldest first. Each is settled exactly once. */
export class Queue extends EventEmitter<{
  added: [PendingRequest];
  updated: [PendingRequest];
  removed: [PendingRequest, Resolution];
}> {
  readonly #pending = new Map<
    string,
    { pending: PendingRequest; onResolved: (resolution: Resolution) => void }
  >();

  get size(): number {
    return this.#pending.size;
  }

  get(id: string): PendingRequest | undefined {
    return this.#pending.get(id)?.pending;
  }

  listRequests(): PendingRequest[] {
    return Array.from(this.#pending.values(), ({ pending }) => pending);
  }

  add(pending: PendingRequest, onResolved: (resolution: Resolution) => void): void {
    this.#pending.set(pending.id, { pending, onResolved });
    this.emit("added", pending);
  }

  /** Returns false if the request is no longer pending. */
  settle(id: string, resolution: Resolution): boolean {
    const item = this.#pending.get(id);
    if (!item) return false;
    this.#pending.delete(id);
    item.onResolved(resolution);
    this.emit("removed", item.pending, resolution);
    return true;
  }
}
