export type { DisplayText } from "../display/display-text.ts";
export type { FormattedFinding as Finding } from "../display/format-finding.ts";
export type { Risk, Severity } from "../findings/codes.ts";
export type { Markup, Preview } from "../display/preview.ts";
export { sanitizeText as sanitizeCommandForDisplay } from "../display/sanitize.ts";
export type { Input } from "../display/source.ts";
export { previewForCard, type PreviewOptions, redactApprovalDisplay } from "./flat.ts";
export { inspect, type Inspection, type InspectOptions, type Segment } from "./inspect.ts";
