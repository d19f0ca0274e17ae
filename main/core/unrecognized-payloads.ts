import { EventEmitter } from "node:events";
import { formatDisplayText } from "../../app/display/display-text.ts";
import { truncateDisplayText } from "../../app/display/preview.ts";
import { redactLine } from "../../app/display/redact.ts";
import { escapeLineBreaks } from "../../app/display/sanitize.ts";
import { redactForStorage } from "../../app/inspect/storage.ts";
import type { AgentView } from "../../app/protocol/bridge.ts";
import type { ScopedLogger } from "../support/logger.ts";

type PayloadSummary = NonNullable<AgentView["unrecognized"]>;

const MAX_REASON_LENGTH = 300;
/** An ACP agent chooses its own name. */
const MAX_AGENT_COUNT = 100;

/** Logs the hook payloads and ACP messages that could not be parsed, and keeps a summary for each agent until the app quits. */
export class UnrecognizedPayloads extends EventEmitter<{ changed: [] }> {
  readonly #summaries = new Map<string, PayloadSummary>();
  readonly #logger: ScopedLogger;

  constructor(logger: ScopedLogger) {
    super();
    this.#logger = logger;
  }

  recordPayload(agentId: string, rawReason: string): void {
    const reason = truncateDisplayText(escapeLineBreaks(redactForStorage(rawReason)), MAX_REASON_LENGTH);
    const count = (this.#summaries.get(agentId)?.count ?? 0) + 1;
    this.#summaries.set(agentId, { count, receivedAt: Date.now(), reason });
    if (this.#summaries.size > MAX_AGENT_COUNT) this.#summaries.delete(this.listAgentIds()[0]!);
    this.#logger.warn(formatDisplayText`Unrecognized payload from ${redactLine(agentId)}: ${reason}`);
    this.emit("changed");
  }

  listAgentIds(): string[] {
    return [...this.#summaries.keys()];
  }

  getSummary(agentId: string): PayloadSummary | undefined {
    return this.#summaries.get(agentId);
  }
}
