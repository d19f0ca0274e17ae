import type { Card, RequestSummary } from "../protocol/bridge.ts";

/** What a person must do, beyond reading the request, before it can be allowed. */
export interface AllowRequirements {
  /** The request has a danger finding, which must be acknowledged. */
  needsAcknowledgement: boolean;
  /** A masked value could be executed, and the masked values are not shown yet. */
  needsReveal: boolean;
}

export function getAllowRequirements({
  summary,
  card,
}: {
  summary: RequestSummary;
  card: Card;
}): AllowRequirements {
  return { needsAcknowledgement: summary.risk === "danger", needsReveal: card.mustReveal && !card.revealed };
}
