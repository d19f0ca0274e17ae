import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
  namespace?: string;
}

/** Returns the calls of one reply, given the body of the request. */
export type ReplyBuilder = (requestBody: string) => ToolCall[];

/** The calls of the only reply that has any, or a builder for each of several successive replies. */
export type ModelScript = ToolCall[] | ReplyBuilder[];

export interface MockModel {
  url: string;
  /** Returns the body of the latest request that contained tool results. */
  getToolResults: () => string;
  close: () => void;
}

interface Dialect {
  pathPattern: RegExp;
  /** Matches a request body that holds the result of a tool call. */
  resultPattern: RegExp;
  /** The server-sent events of one reply: these calls, or plain text if there are none. */
  createEvents: (calls: ToolCall[]) => unknown[];
}

export const DONE = "MOCKDONE";
const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

const anthropic: Dialect = {
  pathPattern: /\/v1\/messages(\?|$)/,
  resultPattern: /"type":"tool_result"/,
  createEvents(calls) {
    const blocks = calls.map(({ name, input }, index) => ({
      content_block: {
        type: "tool_use",
        id: `toolu_${crypto.randomUUID().slice(0, 8)}_${index}`,
        name,
        input: {},
      } as object,
      delta: { type: "input_json_delta", partial_json: JSON.stringify(input) } as object,
    }));
    if (calls.length === 0)
      blocks.push({ content_block: { type: "text", text: "" }, delta: { type: "text_delta", text: DONE } });
    const id = `msg_${crypto.randomUUID()}`;
    return [
      { type: "message_start", message: { id, role: "assistant", model: "mock", content: [], usage } },
      ...blocks.flatMap(({ content_block, delta }, index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: calls.length ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const responses: Dialect = {
  pathPattern: /\/v1\/responses/,
  resultPattern: /_call_output"/,
  createEvents(calls) {
    const items: object[] = calls.map(({ name, input, namespace }, index) => ({
      call_id: `call_${crypto.randomUUID().slice(0, 8)}_${index}`,
      name,
      namespace,
      type: "function_call",
      arguments: JSON.stringify(input),
    }));
    if (calls.length === 0)
      items.push({ type: "message", role: "assistant", content: [{ type: "output_text", text: DONE }] });
    return [
      { type: "response.created", response: { id: "resp" } },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id: "resp", usage } },
    ];
  },
};

const chat: Dialect = {
  pathPattern: /\/v1\/chat\/completions/,
  resultPattern: /"role":"tool"/,
  createEvents(calls) {
    const tool_calls = calls.map(({ name, input }, index) => ({
      index,
      id: `call_${index}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    const createChunk = (delta: object, finish_reason: string | null): object => ({
      id: "chat",
      object: "chat.completion.chunk",
      created: 1,
      model: "mock",
      choices: [{ index: 0, delta, finish_reason }],
    });
    return [
      createChunk({ role: "assistant", ...(calls.length ? { tool_calls } : { content: DONE }) }, null),
      createChunk({}, calls.length ? "tool_calls" : "stop"),
      "[DONE]",
    ];
  },
};

const gemini: Dialect = {
  pathPattern: /:streamGenerateContent/,
  resultPattern: /"functionResponse"/,
  createEvents(calls) {
    const parts = calls.map(({ name, input }) => ({ functionCall: { name, args: input } }));
    const content = { role: "model", parts: parts.length ? parts : [{ text: DONE }] };
    return [{ candidates: [{ content, finishReason: "STOP" }] }];
  },
};

function formatServerSentEvent(event: unknown): string {
  if (typeof event === "string") return `data: ${event}\n\n`;
  const { type } = event as { type?: string };
  return `${type ? `event: ${type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

/** Starts a model that makes the calls of `script` when it is offered tools, and replies `DONE` once it has their results. */
export async function startMockModel(script: ModelScript): Promise<MockModel> {
  let toolResults = "";
  const builders = script.filter((step) => typeof step === "function");
  const calls = script.filter((step) => typeof step !== "function");
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    const dialect = [anthropic, responses, chat, gemini].find(({ pathPattern }) =>
      pathPattern.test(request.url ?? ""),
    );
    if (!dialect) return void response.writeHead(404).end("{}");
    const hasResults = dialect.resultPattern.test(body);
    if (hasResults) toolResults = body;
    const getCalls = (): ToolCall[] => builders.shift()?.(body) ?? (hasResults ? [] : calls);
    const events = dialect.createEvents(body.includes('"tools":[{') ? getCalls() : []);
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(events.map(formatServerSentEvent).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    getToolResults: () => toolResults,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
