import type { ApprovalRequest } from "../../app/protocol/request.ts";
import { getCallKey } from "./call-log.ts";

const MAX_CALL_COUNT = 100;

/** The calls that were escalated because their screening timed out, until the agent asks about them. */
export class UnscreenedCalls {
  #keys: string[] = [];

  addCall(request: ApprovalRequest): void {
    this.#keys = [...this.#keys, getCallKey(request)].slice(-MAX_CALL_COUNT);
  }

  /** Returns true, once, if the screening of `request` timed out. */
  takeCall(request: ApprovalRequest): boolean {
    const index = this.#keys.length > 0 ? this.#keys.indexOf(getCallKey(request)) : -1;
    if (index >= 0) this.#keys.splice(index, 1);
    return index >= 0;
  }
}
