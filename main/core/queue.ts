import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { RuleMatch } from "../../app/policy/evaluate-policy.ts";
import type { AnalyzedRequest } from "../../app/policy/rule-context.ts";
import type { HistoryEntry, ResolutionStatus } from "../../app/protocol/bridge.ts";
import type { ApprovalRequest, UserInput } from "../../app/protocol/request.ts";
import type { RequestView } from "../../app/view/request-view.ts";
import type { RequestTranscript } from "../../app/view/transcript.ts";
import { measureRequestBytes } from "./request-size.ts";

/** A request with its raw text, which must not leave the main process. */
export interface ReceivedRequest {
  readonly id: string;
  readonly request: ApprovalRequest;
  readonly bytes: number;
  readonly arrivedAt: number;
  readonly deadline?: number;
  readonly isScreeningIncomplete?: boolean;
}

/** The latest assessment of a request. Only `RequestPipeline` replaces its fields. */
export interface AssessedRequest extends ReceivedRequest, AnalyzedRequest {
  readonly match: RuleMatch;
  readonly view: RequestTranscript;
  /** Incremented each time that the disk changes `view`. */
  readonly revision: number;
  /** It depends on the disk, which is not read yet. */
  readonly isLoading: boolean;
  /** The disk changed while the request was pending. */
  readonly hasChanged: boolean;
}

/** A request that has a card. */
export interface PendingRequest extends AssessedRequest {
  readonly view: RequestView;
}

/** Throws a `RequestError` if `request` exceeds a limit. */
export function receiveRequest(request: ApprovalRequest): ReceivedRequest {
  const arrivedAt = Date.now();
  const deadline = request.timeoutMs && arrivedAt + request.timeoutMs;
  return { id: randomUUID(), request, bytes: measureRequestBytes(request), arrivedAt, deadline };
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
