import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { statSync, symlinkSync, writeFileSync } from "node:fs";
import { parse as parseJson, type ParseError } from "jsonc-parser";
import { describe, expect, test, vi } from "vitest";
import { parse as parseYaml } from "yaml";
import {
  applyPlan,
  planConnect,
  planDisconnect,
  renderRemoteSettings,
} from "../../../app/agents/connection.ts";
import { AGENTS } from "../../../app/agents/registry.ts";
import { hashText } from "../../../app/agents/settings/undo-records.ts";
import { describeAgent, isOutdated } from "../../../app/agents/status.ts";
import { useTemporaryHome } from "./temporary-home.ts";

const home = useTemporaryHome();
const buildConnectPlan = (id: string, watch?: boolean) =>
  planConnect(id, { choices: watch === undefined ? {} : { watch }, cli: [] });
const connect = (id: string, watch?: boolean) => applyPlan(buildConnectPlan(id, watch));
const listEnabledOptions = (id: string) =>
  describeAgent(id).options.flatMap(({ name, isEnabled }) => (isEnabled ? name : []));
const disconnect = (id: string) => applyPlan(planDisconnect(id));
const readText = (path: string) => readFileSync(path, "utf8");
const deleteUndoRecords = () => rmSync(home.path("plainsight"), { recursive: true });

function parseValidJson(text: string) {
  const errors: ParseError[] = [];
  const value = parseJson(text.replace(/^\ufeff/, ""), errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });
  expect(errors).toEqual([]);
  return value ?? {};
}

const userHookGroup = { matcher: "Bash", hooks: [{ type: "command", command: "./audit.sh" }] };
const settings = {
  model: "é",
  hooks: { PermissionRequest: [userHookGroup], BeforeTool: [userHookGroup], Stop: [userHookGroup] },
};
const formattedSettings = `${JSON.stringify(settings, undefined, 2)}\n`;

const JSON_FORMS = {
  "with other hooks": formattedSettings,
  "with a BOM": `\ufeff${formattedSettings}`,
  "with CRLF": formattedSettings.replaceAll("\n", "\r\n"),
  "with tabs": JSON.stringify(settings, undefined, "\t"),
  "on one line": JSON.stringify(settings),
  "with comments": '// mine\n{\n  /* a, b */\n  "model": "x" // why, though\n  // last\n}\n',
  "with trailing commas": '{\n    "model": "x",\n    "hooks": {\n        "Other": [],\n    },\n}\n',
  "with only a comment": "// nothing yet",
  "with an empty object": "{}",
  "that is empty": "",
};

describe.each([
  ["claude-code", ".claude/settings.json", "PermissionRequest"],
  ["codex", ".codex/hooks.json", "PermissionRequest"],
  ["qwen", ".qwen/settings.json", "PermissionRequest"],
  ["gemini", ".gemini/settings.json", "BeforeTool"],
])("%s", (id, file, event) => {
  test.each(Object.entries(JSON_FORMS))("connects a file %s, and restores its bytes", (_form, original) => {
    const path = home.write(file, original);
    connect(id);
    const before = parseValidJson(original);
    const after = parseValidJson(readText(path));
    expect(after.model).toBe(before.model);
    expect(after.hooks[event].slice(0, -1)).toEqual(before.hooks?.[event] ?? []);
    expect(after.hooks[event].at(-1).hooks[0].command).toContain(home.path("plainsight/plainsight.sock"));
    expect(/(?<!\r)\n/.test(readText(path)) && original.includes("\r\n")).toBe(false);
    expect(buildConnectPlan(id).changes).toEqual([]);
    disconnect(id);
    expect(readText(path)).toBe(original);
  });

  test.each(Object.entries(JSON_FORMS))("disconnects a file %s without an undo record", (_form, original) => {
    const path = home.write(file, original);
    connect(id);
    deleteUndoRecords();
    disconnect(id);
    expect(parseValidJson(readText(path))).toEqual(parseValidJson(original));
    for (const comment of original.match(/\/\/.*/g) ?? []) expect(readText(path)).toContain(comment);
  });

  test.each([
    ['{\n"a": 1\n"b": 2}', "is not valid JSON (comma expected on line 3)"],
    ["[]", "does not contain a JSON object"],
    ['{"hooks": []}', "not an object"],
    [`{"hooks": {"${event}": {}}}`, "not a list"],
    [Buffer.from("\ufeff{}", "utf16le"), "is not UTF-8"],
    [Buffer.from('{"a": "é"}', "latin1"), "is not UTF-8"],
  ])("refuses %s", (content, expectedMessage) => {
    home.write(file, content);
    expect(() => buildConnectPlan(id)).toThrow(expectedMessage);
  });
});

describe("hermes", () => {
  const config =
    "model: x # mine\nplugins:\n  enabled:\n    - other\n# about security\nsecurity:\n  redact: true\n";
  const FORMS = {
    "with other plugins": config,
    "with a BOM": `\ufeff${config}`,
    "with CRLF": config.replaceAll("\n", "\r\n"),
    "with no last line break": config.trimEnd(),
    "with an unindented list": "plugins:\n  enabled:\n  - other\n  disabled: []\n",
    "in flow style": "{model: x, plugins: {enabled: [other]}}",
    "with empty values": "plugins:\n  enabled: []\nsecurity:\n",
    "with the defaults spelled out":
      "security:\n  approval:\n    transport: builtin\n    transport_fallback: deny\n",
    "with document markers": "---\nmodel: x\n...\n",
    "that ends in a block of text": "prompt: |\n  one\n  two\n",
    "with only a comment": "# nothing yet",
    "that is empty": "",
  };

  test.each(Object.entries(FORMS))("connects a file %s, and restores its bytes", (_form, original) => {
    const path = home.write(".hermes/config.yaml", original);
    connect("hermes");
    const before = parseYaml(original);
    const after = parseYaml(readText(path));
    expect(after.plugins.enabled).toEqual([...(before?.plugins?.enabled ?? []), "plainsight"]);
    expect(after.security.approval).toEqual({ transport: "plainsight", transport_fallback: "builtin" });
    expect(buildConnectPlan("hermes").changes).toEqual([]);
    disconnect("hermes");
    expect(readText(path)).toBe(original);
    expect(readdirSync(home.path(".hermes"))).toEqual(["config.yaml"]);
  });

  test.each(Object.entries(FORMS))("disconnects a file %s that was edited since", (_form, original) => {
    const path = home.write(".hermes/config.yaml", original);
    connect("hermes");
    writeFileSync(path, `${readText(path)}\n# later\n`);
    disconnect("hermes");
    expect(readText(path)).not.toContain("plainsight");
    expect(readText(path)).toContain("# later");
    expect(parseYaml(readText(path))?.model).toBe(parseYaml(original)?.model);
  });

  test.each([
    ["a: [", "is not valid YAML"],
    ["- a", "does not contain YAML settings"],
    ["security:\n  approval:\n    transport: phone\n", "remove that setting first"],
    ["list: &l [a]\nplugins:\n  enabled: *l\n", "cannot be edited in place"],
  ])("refuses %j", (content, expectedMessage) => {
    home.write(".hermes/config.yaml", content);
    expect(() => buildConnectPlan("hermes")).toThrow(expectedMessage);
  });
});

describe.each(AGENTS.map(({ id }) => id))("%s in an empty home", (id) => {
  test("connects once, and disconnects without leftover files", () => {
    expect(planDisconnect(id).changes).toEqual([]);
    connect(id);
    expect(describeAgent(id).connected).toBe(true);
    expect(buildConnectPlan(id).changes).toEqual([]);
    disconnect(id);
    expect(describeAgent(id).connected).toBe(false);
    expect(readdirSync(home.path(), { recursive: true })).toEqual(["plainsight"]);
  });

  test("moves to another socket without a second hook", () => {
    connect(id);
    vi.stubEnv("PLAINSIGHT_SOCKET", home.path("other.sock"));
    const written = buildConnectPlan(id).changes.map(({ after }) => after);
    expect(written.join()).toContain("other.sock");
    expect(written.join()).not.toContain("plainsight.sock");
  });
});

const WATCHABLE_IDS = AGENTS.filter(({ watch }) => watch).map(({ id }) => id);

test.each(WATCHABLE_IDS)("%s is watched until that is declined, and an update keeps the decline", (id) => {
  connect(id);
  expect(describeAgent(id).isWatched).toBe(true);
  connect(id, false);
  vi.stubEnv("PLAINSIGHT_SOCKET", home.path("other.sock"));
  connect(id);
  expect(describeAgent(id).isWatched).toBe(false);
  expect(listEnabledOptions(id)).toEqual([]);
  connect(id, true);
  expect(describeAgent(id).isWatched).toBe(true);
});

test.each(["copilot", "gemini", "pi"])("%s keeps --all, which requires watching", (id) => {
  connect(id, false);
  applyPlan(planConnect(id, { choices: { all: true }, cli: [] }));
  connect(id);
  expect(listEnabledOptions(id)).toEqual(["watch", "all"]);
  connect(id, false);
  expect(listEnabledOptions(id)).toEqual([]);
  expect(() => planConnect(id, { choices: { all: true, watch: false }, cli: [] })).toThrow("--no-watch");
});

describe("the connect option", () => {
  const file = ".claude/settings.json";
  const isWatching = () => readText(home.path(file)).includes("claude-code?watch");

  test("of a new connection is on, also after a disconnect", () => {
    connect("claude-code", false);
    expect(isWatching()).toBe(false);
    disconnect("claude-code");
    connect("claude-code");
    expect(isWatching()).toBe(true);
  });

  test.each([true, false])("stays %s when an incomplete install is updated", (choice) => {
    connect("claude-code", choice);
    const { Stop, PreToolUse } = parseValidJson(readText(home.path(file))).hooks;
    home.write(file, JSON.stringify({ hooks: { Stop, PreToolUse } }));
    expect(isOutdated("claude-code", [])).toBe(true);
    expect(listEnabledOptions("claude-code").includes("watch")).toBe(choice);
    connect("claude-code");
    expect(isWatching()).toBe(choice);
  });

  test("is turned on when an install of release 0.1.0 without it is updated", () => {
    const fixture = `${import.meta.dirname}/../../fixtures/version-1/claude-code/settings.connected.json`;
    const { hooks } = parseValidJson(readText(fixture));
    home.write(file, JSON.stringify({ hooks: { ...hooks, PreToolUse: undefined } }));
    connect("claude-code");
    expect(isWatching()).toBe(true);
  });

  test("stays off when an install of release 0.2.0 without it is updated", () => {
    connect("claude-code", false);
    home.write(file, readText(home.path(file)).replace(/[?&]declined/g, ""));
    connect("claude-code");
    expect(isWatching()).toBe(false);
  });

  test("for another machine defaults as for a new connection", () => {
    connect("claude-code", false);
    expect(renderRemoteSettings("claude-code", "/run/far.sock")[0].text).toContain("?watch");
    expect(renderRemoteSettings("claude-code", "/run/far.sock", { watch: false })[0].text).not.toContain(
      "?watch",
    );
  });
});

describe("the summary", () => {
  const getSummary = (id: string, choice?: boolean) => buildConnectPlan(id, choice).summary.join("\n");

  test.each(AGENTS.map(({ id }) => id))("for %s names every changed file, and holds no shell code", (id) => {
    const connectPlan = buildConnectPlan(id);
    applyPlan(connectPlan);
    for (const { summary, changes } of [connectPlan, planDisconnect(id)]) {
      for (const { path } of changes) expect(summary.join()).toContain(path.replace(home.path(), "~"));
      expect(summary.join()).not.toContain("curl");
    }
    expect(getSummary(id)).toBe("");
  });

  test("states the option, the session reports and the kind of change", () => {
    expect(getSummary("claude-code")).toMatch(
      /Watching is on[^]*encrypted copies[^]*secrets included[^]*Settings[^]*session activity[^]*This creates/,
    );
    home.write(".claude/settings.json", formattedSettings);
    expect(getSummary("claude-code", false)).toMatch(/Watching is off[^]*keeps your other settings/);
    connect("claude-code");
    expect(getSummary("claude-code", false)).toContain("This updates");
    expect(planDisconnect("claude-code").summary.join()).toContain("This removes");
  });
});

describe("an update", () => {
  test.each(AGENTS.map(({ id }) => id))("is required for %s only while its files differ", (id) => {
    expect(isOutdated(id, [])).toBe(false);
    connect(id);
    expect(isOutdated(id, [])).toBe(false);
    vi.stubEnv("PLAINSIGHT_SOCKET", home.path("other.sock"));
    expect(isOutdated(id, [])).toBe(true);
    connect(id);
    expect(isOutdated(id, [])).toBe(false);
    disconnect(id);
    expect(readdirSync(home.path(), { recursive: true })).toEqual(["plainsight"]);
  });

  test.each(["a missing event", "a changed command"])("for %s keeps the index of every group", (cause) => {
    connect("claude-code", false);
    const path = home.path(".claude/settings.json");
    const { hooks } = parseValidJson(readText(path));
    const groups = [userHookGroup, ...hooks.PermissionRequest, userHookGroup];
    const text = JSON.stringify({ hooks: { PermissionRequest: groups } }, undefined, 2);
    writeFileSync(path, cause === "a changed command" ? text.replace("curl -q", "curl") : text);
    connect("claude-code");
    expect(parseValidJson(readText(path)).hooks).toEqual({ ...hooks, PermissionRequest: groups });
    expect(readText(path)).toContain(text.slice(0, text.lastIndexOf("]")));
    disconnect("claude-code");
    expect(parseValidJson(readText(path))).toEqual({
      hooks: { PermissionRequest: [userHookGroup, userHookGroup] },
    });
  });
});

describe("a settings file", () => {
  const file = ".claude/settings.json";

  test("keeps its mode, and stays a link", () => {
    const target = home.write("dotfiles/claude.json", formattedSettings);
    chmodSync(target, 0o640);
    mkdirSync(home.path(".claude"));
    symlinkSync(target, home.path(file));
    for (const step of [connect, disconnect]) {
      step("claude-code");
      expect(readText(target).includes("plainsight")).toBe(step === connect);
      expect(lstatSync(home.path(file)).isSymbolicLink()).toBe(true);
      expect(statSync(target).mode & 0o777).toBe(0o640);
    }
  });

  test("keeps what was edited after connect", () => {
    const path = home.write(file, formattedSettings);
    connect("claude-code");
    writeFileSync(path, readText(path).replace("é", "later"));
    disconnect("claude-code");
    expect(readText(path)).toBe(formattedSettings.replace("é", "later"));
  });

  test("is not overwritten if it changed after the plan was shown", () => {
    const path = home.write(file, formattedSettings);
    const displayedPlan = buildConnectPlan("claude-code");
    writeFileSync(path, "{}");
    expect(() => applyPlan(displayedPlan)).toThrow("has changed since it was shown");
  });

  test("is refused if read-only", () => {
    chmodSync(home.write(file, formattedSettings), 0o444);
    expect(() => buildConnectPlan("claude-code")).toThrow("is read-only");
  });

  test("is not copied into the data directory", () => {
    home.write(file, '{"env": {"KEY": "hunter2"}}');
    connect("claude-code");
    for (const name of readdirSync(home.path("plainsight")))
      expect(readText(home.path("plainsight", name))).not.toContain("hunter2");
  });

  test("that has the plugin's name but another author is not modified", () => {
    home.write(".config/opencode/plugins/plainsight.js", "export const Mine = 1;");
    expect(() => buildConnectPlan("opencode")).toThrow("was not written by Plainsight");
    expect(planDisconnect("opencode").changes).toEqual([]);
  });
});

test.each(AGENTS.map(({ id }) => id))(
  "%s's settings for another machine name its socket, and write nothing",
  (id) => {
    expect(renderRemoteSettings(id, "/run/far.sock")[0]?.text).toContain("--unix-socket /run/far.sock");
    expect(readdirSync(home.path())).toEqual([]);
  },
);

test("an undo record of version 1 restores the settings byte for byte", () => {
  const readFixture = (name) => readText(`${import.meta.dirname}/../../fixtures/version-1/${name}`);
  const path = home.write(".claude/settings.json", readFixture("claude-code/settings.connected.json"));
  mkdirSync(home.path("plainsight"), { mode: 0o700 });
  home.write(
    `plainsight/connected-${hashText(path).slice(0, 16)}.json`,
    readFixture("data/connected-d5fcbfa1715beb29.json"),
  );
  disconnect("claude-code");
  expect(readText(path)).toBe(readFixture("claude-code/settings.before.json"));
});
