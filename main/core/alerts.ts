import { EventEmitter } from "node:events";
import type { DisplayText, Problem } from "../../app/protocol/bridge.ts";

const MAX_ALERT_COUNT = 20;

/** Messages about past events, newest first. Each is shown until the user dismisses it. */
export class Alerts extends EventEmitter<{ added: [DisplayText, isNotice?: boolean]; changed: [] }> {
  #problems: Problem[] = [];
  #nextId = 1;

  get problems(): Problem[] {
    return this.#problems;
  }

  addAlert(message: DisplayText, { isNotice }: Pick<Problem, "isNotice"> = {}): void {
    const others = this.#problems.filter((problem) => problem.message !== message);
    this.#problems = [{ message, isNotice, alertId: this.#nextId }, ...others].slice(0, MAX_ALERT_COUNT);
    this.#nextId++;
    this.emit("changed");
    this.emit("added", message, isNotice);
  }

  dismissAlert(alertId: number): void {
    this.#problems = this.#problems.filter((problem) => problem.alertId !== alertId);
    this.emit("changed");
  }
}
