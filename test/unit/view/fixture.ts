import { parseHookEvent } from "../../../app/agents/hooks.ts";
import { assessRequest } from "../../../app/assessment/assess-request.ts";
import { renderCard } from "../../../app/view/request-view.ts";
import { unpackBlock } from "../../../app/view/row-buffer.ts";
import { createTextSubject } from "../../../app/view/text-subject.ts";

/** Converts a body for `/v1/approvals`, or a Claude Code tool call, to a request. */
export function toRequest(body, cwd = "/srv/shop") {
  if (!body.tool_name) return { subject: createTextSubject(body.command, body.language), cwd, env: body.env };
  const payload = { hook_event_name: "PermissionRequest", session_id: "s", cwd, ...body };
  return parseHookEvent("claude-code", payload, new URLSearchParams()).request;
}

/** Assesses `request` and renders its card. */
export function buildRequestView({ request, ...options }, workspace?) {
  const assessment = assessRequest(request, options, workspace);
  const { facts, errors } = assessment;
  return { ...renderCard(assessment), assessment, facts, errors, createdPaths: [...facts.createdPaths] };
}

export function buildTestView(request, workspace?) {
  const pathContext = { home: workspace?.home ?? "/home/me" };
  const view = buildRequestView({ request, pathContext }, workspace);
  const rows = [view.card.firstBlock, ...view.laterBlocks.map(unpackBlock)].flat();
  const lines = rows.map(
    ({ style, runs }) =>
      (({ added: "+", removed: "-" })[style] ?? "") + runs.map(({ text }) => text).join(""),
  );
  const foldedRows = view.foldedBlocks.flatMap(unpackBlock);
  return { ...view, rows, foldedRows, lines, codes: view.card.findings.map(({ code }) => code) };
}
