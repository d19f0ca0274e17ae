import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAcpBody } from "../../../app/agents/acp/messages.ts";
import { parseHookActivity, parseHookEvent } from "../../../app/agents/hooks.ts";
import { isRecord } from "../../../app/agents/values.ts";
import { getPropertyTestOptions } from "../property-options.ts";
import { getPayloadAgent, RECORDED_PAYLOAD_NAMES, loadRecordedPayload } from "./payloads.ts";

const RUNS = getPropertyTestOptions(3000);
const GRANTS = /:"(?:allow|once|always|session|approve)"/;

const call = { tool: "terminal", args: { command: "ls" } };
const SAMPLES: [string, unknown][] = [
  ...RECORDED_PAYLOAD_NAMES.map((name): [string, unknown] => [
    getPayloadAgent(name),
    loadRecordedPayload(name),
  ]),
  [
    "hermes",
    {
      event: "approval",
      request_id: "r",
      command: "ls",
      session: "s",
      backend: "local",
      directory: "/",
      call,
    },
  ],
];

/** The value with one part, at any depth, replaced, removed or added. */
function mutateValue(value: unknown): fc.Arbitrary<unknown> {
  const arbitraryValue = fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined });
  if (Array.isArray(value) && value.length > 0)
    return fc.oneof(
      arbitraryValue,
      ...value.map((item, index) => mutateValue(item).map((part) => value.with(index, part))),
    );
  if (!isRecord(value) || Object.keys(value).length === 0) return arbitraryValue;
  const parts = Object.keys(value).map((key) =>
    mutateValue(value[key]).map((part) => ({ ...value, [key]: part })),
  );
  const added = fc.tuple(fc.string(), arbitraryValue).map(([key, part]) => ({ ...value, [key]: part }));
  return fc.oneof(arbitraryValue, added, ...parts);
}

test("a mutated payload never throws, and nothing but an allow answers allow", () => {
  const payloads = fc.oneof(
    ...SAMPLES.map(([agent, sample]) => fc.tuple(fc.constant(agent), mutateValue(sample))),
  );
  const outcomes = fc.record({
    decision: fc.constantFrom("deny", "pass"),
    by: fc.constantFrom("user", "rule", "timeout", "app"),
    reason: fc.constantFrom(undefined, "allow", '","behavior":"allow'),
  });
  const property = fc.property(payloads, outcomes, ([agent, payload], outcome) => {
    const event = parseHookEvent(agent, payload, new URLSearchParams());
    expect(JSON.stringify(event?.type === "ask" ? (event.answer(outcome) ?? null) : null)).not.toMatch(
      GRANTS,
    );
    expect(JSON.stringify(event?.type === "screen" && event.escalation)).not.toMatch(GRANTS);
    expect(event?.type).not.toBe("reply");
    expect(parseHookActivity(agent, payload, new URLSearchParams())?.session).not.toBe("");
  });
  fc.assert(property, RUNS);
});

test("a mutated ACP request never throws, and only its one-time options are chosen", () => {
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ optionId: kind, kind }));
  const content = [{ type: "diff", path: "/b", oldText: "a", newText: "b", _meta: { kind: "update" } }];
  const toolCalls = [
    { kind: "execute", title: "ls", rawInput: { commands: ["ls", "pwd"] } },
    { kind: "edit", content, locations: [{ path: "/a" }, { path: "/b" }] },
  ];
  const property = fc.property(fc.oneof(...toolCalls.map(mutateValue)), (toolCall) => {
    const messages = [{ params: { sessionId: "s", toolCall, options } }];
    const event = parseAcpBody({
      type: "permission",
      agentInfo: { name: "a" },
      sessionId: "s",
      cwd: "/",
      messages,
    });
    // A request that could not be read in full has no answer but a denial, and goes to the editor.
    if (event?.type === "unrecognized") {
      expect([undefined, "reject_once"]).toContain(event.partial?.denial?.optionId);
      return;
    }
    const answers = ["allow", "deny", "pass"].map(
      (decision) => event?.answer({ decision, by: "user" })?.optionId,
    );
    expect(answers).toEqual(event ? ["allow_once", "reject_once", undefined] : Array(3).fill(undefined));
  });
  fc.assert(property, RUNS);
});
