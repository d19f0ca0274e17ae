import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { parseHookEvent } from "../../../app/agents/hooks.ts";
import { parsePatch } from "../../../app/agents/codex/apply-patch.ts";
import { loadRecordedPayload } from "./payloads.ts";

const buildPatch = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const ADD_CONFIG = buildPatch("*** Add File: config", "+x");

/** Returns functions that send the two events of one patch, in a turn of their own. */
function startTurn(command = ADD_CONFIG) {
  const shared = { turn_id: randomUUID(), tool_input: { command } };
  const send = (changes: object) =>
    parseHookEvent(
      "codex",
      loadRecordedPayload("codex-PermissionRequest-apply_patch", { ...shared, ...changes }),
      new URLSearchParams(),
    );
  return {
    reportDirectory: (cwd: string, changes = {}) => send({ hook_event_name: "PreToolUse", cwd, ...changes }),
    requestPermission: () => send({}).request,
  };
}

describe("the directory of a patch", () => {
  test("comes from the PreToolUse event, for moves too", () => {
    const turn = startTurn(
      buildPatch("*** Update File: ~/a", "*** Move to: ../b", "-x", "*** Delete File: /c"),
    );
    turn.reportDirectory("/home/user/.ssh");
    expect(turn.requestPermission()).toMatchObject({
      subject: { changes: [{ path: "/home/user/.ssh/~/a", movedTo: "/home/user/b" }, { path: "/c" }] },
      hook: { unknownDirectory: false },
    });
  });

  test("is reported again for each use of the same patch", () => {
    const turn = startTurn();
    for (const directory of ["/one", "/two"]) {
      turn.reportDirectory(directory);
      expect(turn.requestPermission().subject.changes[0].path).toBe(`${directory}/config`);
    }
  });

  test.each([
    ["no PreToolUse event", () => {}],
    ["an event of another turn", (turn) => turn.reportDirectory("/one", { turn_id: "other" })],
    ["a remote target", (turn) => turn.reportDirectory("/one", { tool_target_is_remote: true })],
    [
      "two directories",
      (turn) => ["/one", "/two", "/two"].map((directory) => turn.reportDirectory(directory)),
    ],
  ])("is unknown with %s", (_name, prepare) => {
    const turn = startTurn();
    prepare(turn);
    expect(turn.requestPermission()).toMatchObject({
      cwd: undefined,
      subject: { changes: [{ path: "config" }] },
      hook: { unknownDirectory: true },
    });
  });

  test("is not needed for absolute paths, unless the patch names an environment", () => {
    const lines = ["*** Delete File: /srv/a"];
    expect(startTurn(buildPatch(...lines)).requestPermission().hook.unknownDirectory).toBe(false);
    const remote = startTurn(buildPatch("*** Environment ID: box", ...lines));
    expect(remote.requestPermission().hook.unknownDirectory).toBe(true);
  });
});

describe("parsePatch", () => {
  test.each([
    ["a leading newline", `\n${ADD_CONFIG}\n\n`],
    ["CRLF", `${ADD_CONFIG.replaceAll("\n", "\r\n")}\r\n`],
    ["a space after the first marker", ADD_CONFIG.replace("Patch", "Patch ")],
    ["whitespace around a header", buildPatch("\t*** Add File: config \x85", "+x")],
    ["a heredoc around it", `<<'EOF'\n${ADD_CONFIG}\nEOF\n`],
  ])("accepts %s", (_name, text) => {
    expect(parsePatch(text)?.changes).toEqual([{ action: "write", path: "config", content: "x\n" }]);
  });

  test("reads an indented header as a header after an addition, and as context in an update", () => {
    const getActions = (...lines: string[]) =>
      parsePatch(buildPatch(...lines, " *** Delete File: b"))?.changes.map(({ action }) => action);
    expect(getActions("*** Add File: a", "+x")).toEqual(["write", "delete"]);
    expect(getActions("*** Update File: a", "@@")).toEqual(["patch"]);
  });

  test("keeps a byte order mark in a path, which Codex does not trim", () => {
    expect(parsePatch(buildPatch("*** Delete File: a\ufeff"))?.changes[0].path).toBe("a\ufeff");
  });

  test.each([[["stray", "*** Delete File: a"]], [["*** Add File: a", "x"]], [["*** Update File: a", "x"]]])(
    "rejects %j",
    (lines) => expect(parsePatch(buildPatch(...lines))).toBeUndefined(),
  );
});
