import { describe, expect, test } from "vitest";
import { CHAT_PLATFORMS } from "../../../app/protocol/chat.ts";
import { renderChat } from "../../../app/view/chat-card.ts";
import { submitRequest } from "./fixture.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const VALUE = "plumtreemoss";

/** Returns the card, the chat's card and the history of `body`, after the shell has run `setUp`. */
async function collectOutputs(files, setUp, body) {
  const { core, runShell, buildRequest } = openRepositoryCore(files);
  runShell(setUp);
  const { entry, withdraw, outcome } = await submitRequest(core, buildRequest(body));
  const { view } = entry;
  const chat = renderChat({ view, sessionName: "shop", ...CHAT_PLATFORMS.telegram });
  withdraw();
  await outcome;
  const history = core.store.read((database) => database.queryRows("SELECT * FROM history"));
  return { card: JSON.stringify(view.card), chat, kept: JSON.stringify([history, view.summary, chat]) };
}

describe("a value from a credential file reaches neither a chat nor history", () => {
  const recipe = (line, include = "-include .env") => ({ Makefile: `${include}\npay:\n\t${line}\n` });
  const writeEnv = `echo PAY=${VALUE} > .env`;

  test.each([
    ["an included variable", recipe("./pay --to $(PAY)"), writeEnv, "make pay"],
    ["a host", recipe("curl https://$(PAY).example/a"), writeEnv, "make pay"],
    ["a deleted path", recipe("rm -rf $(PAY)"), writeEnv, "make pay"],
    ["a rewritten value", recipe("pay $(subst -,,$(PAY))"), "echo PAY=plum-tree-moss > .env", "make pay"],
    ["a quoted value with CRLF", recipe("pay $(PAY)"), `printf 'PAY="${VALUE}"\\r\\n' > .env`, "make pay"],
    [
      "an include through a link",
      recipe("pay $(PAY)", "include local.mk"),
      `${writeEnv}; ln -s .env local.mk`,
      "make pay",
    ],
    [
      "a link named .env",
      recipe("pay $(PAY)"),
      `echo PAY=${VALUE} > production; ln -s production .env`,
      "make pay",
    ],
    [
      "an argument of a package script",
      { "package.json": '{"scripts": {"pay": "pay --to"}}' },
      writeEnv,
      "source .env && npm run pay -- $PAY",
    ],
    ["a copy that is run", {}, writeEnv, "cp .env run.sh && sh run.sh"],
  ])("%s", async (_name, files, setUp, command) => {
    expect((await collectOutputs(files, setUp, command)).kept).not.toContain(VALUE);
  });

  test("a short value", async () => {
    const { chat } = await collectOutputs(recipe("pay $(PIN)"), "echo PIN=4821 > .env", "make pay");
    expect(chat.body).not.toContain("4821");
    expect(chat.restriction).toBe("private-file");
  });

  test.each([
    [
      {
        tool_name: "Write",
        tool_input: { file_path: "/project/notes", content: `PAY=${VALUE}\nPIN=4821\n` },
      },
    ],
    [{ tool_name: "mcp__files__write", tool_input: { path: "./notes", content: `PAY=${VALUE}\nPIN=4821` } }],
  ])("written through a link by %j", async (body) => {
    const { kept } = await collectOutputs({}, "echo A=1 > .env; ln -s .env notes", body);
    expect(kept).not.toMatch(/plumtree|=4821/);
  });
});

test("the card masks an included secret, and a recipe that uses none can be allowed in a chat", async () => {
  const files = { Makefile: "-include .env\npay:\n\tpay $(STRIPE_KEY)\ntest:\n\t$(RM) out.log\n" };
  const setUp = "echo STRIPE_KEY=Zq7madeUp9Xk2Lw > .env";
  expect((await collectOutputs(files, setUp, "make pay")).card).not.toContain("Zq7madeUp");
  const { chat } = await collectOutputs(files, setUp, "make test");
  expect(chat).toEqual({ body: expect.stringContaining("rm -f out.log"), restriction: undefined });
});
