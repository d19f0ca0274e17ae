import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { applyPlan, planConnect, planDisconnect } from "../../../app/agents/connection.ts";
import { findFailureFormatter, parseHookEvent } from "../../../app/agents/hooks.ts";
import { describeAgent } from "../../../app/agents/status.ts";
import { useTemporaryHome } from "./temporary-home.ts";

const home = useTemporaryHome();
const connect = () => applyPlan(planConnect("hermes", { cli: [] }));
const disconnect = () => applyPlan(planDisconnect("hermes"));
const readText = (path: string) => readFileSync(path, "utf8");

function readEvent(fields: object, args: object = {}) {
  const command = "rm -r build";
  const call = { tool: "terminal", args: { command, ...args } };
  return parseHookEvent(
    "hermes",
    { event: "approval", request_id: "r", command, call, ...fields },
    new URLSearchParams(),
  );
}

function readAskEvent(fields: object, args?: object) {
  const event = readEvent(fields, args);
  if (event?.type !== "ask") throw new Error(`Expected an ask event, got ${event?.type}`);
  return event;
}

const LOCAL = { surface: "cli", backend: "local", directory: "/srv/shop" };

describe("the directory", () => {
  test.each([
    [LOCAL, undefined, "/srv/shop"],
    [LOCAL, "../other", "/srv/other"],
    [LOCAL, "/opt", "/opt"],
  ])("of %j with workdir %s is %s", (fields, workdir, cwd) => {
    expect(readAskEvent(fields, { workdir }).request).toMatchObject({
      cwd,
      hook: { unknownDirectory: false },
    });
  });

  test.each([
    [LOCAL, "~/sub"],
    [LOCAL, "-"],
    [{ ...LOCAL, directory: "." }, undefined],
    [{ ...LOCAL, backend: "ssh" }, "/opt"],
    [{ surface: "cli" }, "/opt"],
  ])("of %j with workdir %s is unknown", (fields, workdir) => {
    const { request } = readAskEvent(fields, { workdir });
    expect(request.cwd).toBeUndefined();
    expect(request.hook?.unknownDirectory).toBe(true);
    expect(request.arguments?.workdir).toBe(workdir);
  });
});

test("the card expires before Hermes's deadline, with a denial", () => {
  const { request, answer } = readAskEvent({ ...LOCAL, timeout_seconds: 300 });
  expect(request.timeoutMs).toBe(299_000);
  expect(answer({ decision: "deny", by: "timeout" })).toEqual({ choice: "deny" });
});

test("a request from an outdated plugin is left to Hermes, with the step to update", () => {
  expect(readEvent({ cwd: "/start" })).toEqual({
    type: "unrecognized",
    reason: expect.stringContaining("plainsight connect hermes"),
  });
  expect(findFailureFormatter("hermes", new URLSearchParams())).toBeUndefined();
});

test("a gateway request is handed back", () => {
  expect(readEvent({ ...LOCAL, surface: "gateway" })).toBeUndefined();
});

describe("profiles", () => {
  function activateProfile(name: string): string {
    home.write(".hermes/active_profile", `${name}\n`);
    return home.write(`.hermes/profiles/${name}/config.yaml`, "model: x\n");
  }

  test("connect edits only the active profile", () => {
    const path = activateProfile("work");
    connect();
    expect(readText(path)).toContain("plainsight");
    expect(existsSync(home.path(".hermes/config.yaml"))).toBe(false);
  });

  test("HERMES_HOME that names a profile overrides the active one", () => {
    const path = activateProfile("other");
    activateProfile("work");
    vi.stubEnv("HERMES_HOME", home.path(".hermes/profiles/other"));
    connect();
    expect(readText(path)).toContain("plainsight");
  });

  test("an install in an inactive profile is reported, updated and removed", () => {
    connect();
    const plugin = home.write(
      ".hermes/plugins/plainsight/__init__.py",
      "# Written by `plainsight connect hermes`\n",
    );
    const path = activateProfile("work");
    expect(describeAgent("hermes")).toMatchObject({
      connected: false,
      connectedProfiles: [home.path(".hermes")],
    });
    connect();
    expect(readText(plugin)).toContain("def register");
    disconnect();
    expect(existsSync(plugin)).toBe(false);
    expect(readText(path)).toBe("model: x\n");
  });
});

describe("disconnect after an unrelated edit", () => {
  test.each([
    "transport_fallback: builtin",
    "transport_fallback: deny",
    "transport: builtin",
    'transport: "builtin"\n    transport_fallback: "deny" # mine',
  ])("restores %s", (settings) => {
    const original = `model: a\nsecurity:\n  approval:\n    ${settings}\n`;
    const path = home.write(".hermes/config.yaml", original);
    connect();
    writeFileSync(path, readText(path).replace("model: a", "model: longer"));
    disconnect();
    expect(readText(path)).toBe(original.replace("model: a", "model: longer"));
  });

  test("restores a value from an undo record in the 0.1.0 format", () => {
    const path = home.write(
      ".hermes/config.yaml",
      "plugins: {enabled: [plainsight]}\nsecurity: {approval: {transport_fallback: builtin, transport: plainsight}}\n",
    );
    connect();
    const undo = ["deny", "", ""].map((text) => ({ offset: 0, length: 7, text }));
    const name = `connected-${createHash("sha256").update(path).digest("hex").slice(0, 16)}.json`;
    home.write(`plainsight/${name}`, JSON.stringify({ hash: "0", undo, madeFile: false, madeFolders: [] }));
    disconnect();
    expect(parse(readText(path))).toEqual({ security: { approval: { transport_fallback: "deny" } } });
  });
});
