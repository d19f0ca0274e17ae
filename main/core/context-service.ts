import { formatDisplayText } from "../../app/display/display-text.ts";
import { createRepeatMasker } from "../../app/display/secrets/repeats.ts";
import { createFinding } from "../../app/findings/finding.ts";
import type { RequestView } from "../../app/view/request-view.ts";
import { appendFinding, hasLocalDirectory } from "../../app/view/view-job.ts";
import { redactError, type ScopedLogger } from "./logger.ts";
import type { PendingRequest, Queue } from "./queue.ts";
import { SessionPaths } from "./session-paths.ts";
import type { RequestViewBuilder } from "./view-builder.ts";

/** A read from a stalled file system never returns, so its thread is ended after this time. */
const CONTEXT_TIMEOUT_MS = 5000;
const TIMEOUT_MS_PER_MIB = 5000;
/** The digest of a view whose context could not be read. */
const UNAVAILABLE = "unavailable";

/** Adds to each request's view what the disk says about it, and keeps that current. */
export class ContextService {
  readonly sessionPaths = new SessionPaths();
  readonly #queue: Queue;
  readonly #buildView: RequestViewBuilder;
  readonly #logger: ScopedLogger;
  readonly #lastUpdates = new WeakMap<PendingRequest, Promise<unknown>>();

  constructor(queue: Queue, buildView: RequestViewBuilder, logger: ScopedLogger) {
    this.#queue = queue;
    this.#buildView = buildView;
    this.#logger = logger;
  }

  dependsOnDisk({ request, textView }: PendingRequest): boolean {
    return textView.diskDependency !== "none" && hasLocalDirectory(request);
  }

  /** Reads the disk again, and replaces `pending.view` if the result differs. Returns whether it did. Never rejects. */
  updateContext(pending: PendingRequest): Promise<boolean> {
    // Updates are serialized, so that an older result never replaces a newer one.
    const update = Promise.resolve(this.#lastUpdates.get(pending)).then(async () => {
      const view = await this.#buildContextView(pending, false);
      if (view.contextDigest === pending.view.contextDigest) return false;
      this.#replaceView(pending, view);
      return true;
    });
    this.#lastUpdates.set(pending, update);
    return update;
  }

  /** Calls `updateContext` if `pending` depends on the disk. */
  async refreshContext(pending: PendingRequest): Promise<void> {
    if (this.dependsOnDisk(pending)) await this.updateContext(pending);
  }

  /** Returns the view of `pending` with its masked values shown, or undefined if the disk has changed. */
  async buildRevealedView(pending: PendingRequest): Promise<RequestView | undefined> {
    const { request, bytes, view } = pending;
    if (view.contextDigest === undefined || view.contextDigest === UNAVAILABLE) {
      const revealed = await this.#buildView(request, { bytes, reveal: true });
      return this.#addStatus(pending, { ...revealed, contextDigest: view.contextDigest });
    }
    const revealed = await this.#buildContextView(pending, true);
    return revealed.contextDigest === view.contextDigest ? revealed : undefined;
  }

  /** Makes every view of `pending` say that its screening did not finish in time. */
  markScreeningIncomplete(pending: PendingRequest): void {
    pending.isScreeningIncomplete = true;
    pending.view = appendFinding(pending.view, createFinding("screening-incomplete"));
  }

  async #buildContextView(pending: PendingRequest, reveal: boolean): Promise<RequestView> {
    const { request, bytes, textView } = pending;
    const sessionPaths = this.sessionPaths.listPaths(request);
    const signal = AbortSignal.timeout(
      CONTEXT_TIMEOUT_MS + Math.round((bytes / 2 ** 20) * TIMEOUT_MS_PER_MIB),
    );
    try {
      return this.#addStatus(
        pending,
        await this.#buildView(request, { bytes, reveal, sessionPaths, signal }),
      );
    } catch (error) {
      if (pending.view.contextDigest !== UNAVAILABLE)
        this.#logger.error(formatDisplayText`Reading the context of a request failed: ${redactError(error)}`);
      return this.#addStatus(pending, { ...textView, contextDigest: UNAVAILABLE });
    }
  }

  #addStatus({ isScreeningIncomplete }: PendingRequest, view: RequestView): RequestView {
    const isUnavailable = view.contextDigest === UNAVAILABLE;
    const checked = isUnavailable
      ? { ...appendFinding(view, createFinding("context-unavailable")), isUnchecked: true }
      : view;
    return isScreeningIncomplete ? appendFinding(checked, createFinding("screening-incomplete")) : checked;
  }

  #replaceView(pending: PendingRequest, view: RequestView): void {
    const { textView } = pending;
    // History keeps the request, not the files around it. Those can show that a bare value in an edit is a secret.
    const maskRepeats = createRepeatMasker(
      view.secrets.filter((secret) => !textView.secrets.includes(secret)),
    );
    pending.hasChanged = pending.view.contextDigest !== undefined;
    pending.isLoading = false;
    pending.revision++;
    pending.view = {
      ...view,
      summary: {
        ...textView.summary,
        headline: maskRepeats(textView.summary.headline),
        risk: view.summary.risk,
      },
      transcript: maskRepeats(textView.transcript),
      staticCommands: textView.staticCommands,
    };
    if (this.#queue.get(pending.id)) this.#queue.emit("updated", pending);
  }
}
