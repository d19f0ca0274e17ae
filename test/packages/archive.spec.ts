import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import manifest from "../../package.json" with { type: "json" };
import { FAKE_CHAT_STARTERS, pressButton, waitForCard } from "../e2e/chat/fixture.ts";
import { requireX11 } from "../e2e/desktop.ts";
import { ROOT } from "../e2e/harness.ts";
import { listDescendantPids } from "../e2e/processes.ts";
import { expectApprovals } from "./approval.ts";
import { test, type User } from "./user.ts";

requireX11();

const NAME = `plainsight-${manifest.version}-linux-${process.arch}`;

function unpackArchive({ home }: User) {
  execFileSync("tar", ["-xf", join(ROOT, "release", `${NAME}.tar.gz`), "--no-same-owner"], { cwd: home });
  const directory = join(home, "moved élsewhere");
  renameSync(join(home, NAME), directory);
  return directory;
}

/** Puts the named programs of this system on the user's PATH. */
function linkPrograms({ home }: User, ...programs: string[]) {
  mkdirSync(join(home, "bin"));
  for (const name of programs) {
    symlinkSync(execFileSync("which", [name], { encoding: "utf8" }).trim(), join(home, "bin", name));
  }
}

function installLink(user: User) {
  linkPrograms(user, "readlink");
  const directory = unpackArchive(user);
  symlinkSync(join(directory, "plainsight"), join(user.home, "bin", "plainsight"));
  return directory;
}

/** By its thread, since a renderer may keep the command line of the process that it was forked from. */
function isRenderer(pid: number) {
  return /^Compositor$/m.test(execFileSync("ps", ["-L", "-o", "comm=", `${pid}`], { encoding: "utf8" }));
}

function readProcStatus(pid: number, field: string) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return new RegExp(`^${field}:\\t(.*)`, "m").exec(status)![1]!.split("\t");
}

test("moved elsewhere and with no Node, it completes approvals", async ({ user }) => {
  linkPrograms(user, "readlink");
  const directory = unpackArchive(user);
  await expect(user.exec(["node", "--version"])).rejects.toThrow("ENOENT");
  await expectApprovals(user, [join(directory, "plainsight")]);
});

test("it completes approvals for a non-root user, in Chromium's sandbox", async ({ user }) => {
  installLink(user);
  user.dropPrivileges();
  const { status } = await user.exec(["/usr/bin/unshare", "--user", "--map-root-user", "/bin/true"]);
  test.skip(status !== 0, "This system gives ordinary users no user namespaces, which the sandbox needs.");
  await expectApprovals(user, ["plainsight"]);

  expect(readProcStatus(user.appPid, "Uid")).not.toContain("0");
  const renderer = listDescendantPids(user.appPid).find(isRenderer)!;
  expect(readProcStatus(renderer, "Seccomp")).toEqual(["2"]);
  expect(readProcStatus(renderer, "NSpid").length).toBeGreaterThan(
    readProcStatus(user.appPid, "NSpid").length,
  );
});

for (const [name, startFakeChat] of Object.entries(FAKE_CHAT_STARTERS)) {
  test(`its chat process serves ${name}, with cards from its parsers and worker threads`, async ({
    user,
  }) => {
    installLink(user);
    const chat = await startFakeChat();
    Object.assign(user.env, chat.env);
    const dataDirectory = join(user.home, ".local", "share", "plainsight");
    mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
    const credentials = { botToken: chat.tokens["Bot token"], appToken: chat.tokens["App token"] };
    const record = {
      version: 1,
      credentials: { storage: "file", value: JSON.stringify(credentials) },
      account: { ...chat.owner, name: "ada" },
      unclosedCards: [],
    };
    writeFileSync(join(dataDirectory, `chat-${name.toLowerCase()}.json`), JSON.stringify(record));
    writeFileSync(join(dataDirectory, "settings.json"), '{ "chatDelaySeconds": 0 }');
    writeFileSync(join(user.home, "a.py"), 'open("from-python", "w")\n'.padEnd(2000, "#"));
    writeFileSync(
      join(user.home, "a.js"),
      'require("fs").writeFileSync("from-node", "");\n'.padEnd(2000, "/"),
    );
    await user.exec(["plainsight"]);
    const asked = user.exec(["plainsight", "ask", "python3 a.py && node a.js"]);
    const card = await waitForCard(chat, "python3 a.py");
    expect(card.text).toMatch(/This will write.*from-python.*from-node/);
    pressButton(chat, card, "Allow");
    expect(await asked).toMatchObject({ status: 0, stdout: "python3 a.py && node a.js" });
    await chat.close();
  });
}

test("its ACP proxy relays, and starts the agent outside Electron's Node mode", async ({ user }) => {
  installLink(user);
  const agent = ["/bin/sh", "-c", "/bin/cat; echo ${ELECTRON_RUN_AS_NODE-unset}; exit 5"];
  expect(await user.exec(["plainsight", "acp", "--", ...agent], "{}\n")).toMatchObject({
    status: 5,
    stdout: "{}\nunset\n",
  });
});

test("in the terminal of an editor that is an AppImage, it starts itself and not the editor", async ({
  user,
}) => {
  installLink(user);
  Object.assign(user.env, { APPIMAGE: "/bin/false", APPDIR: user.home });
  expect(await user.exec(["plainsight"])).toMatchObject({ status: 0, stderr: "" });
});

test("NODE_OPTIONS loads nothing into the command", async ({ user }) => {
  installLink(user);
  writeFileSync(join(user.home, "extra.cjs"), "process.exit(9)");
  user.env.NODE_OPTIONS = "--require ./extra.cjs";
  expect(await user.exec(["plainsight", "show", "ls\u200b"])).toMatchObject({
    status: 0,
    stdout: "ls\\u200b\n",
  });
});

test("the fuses are set", async ({ user }) => {
  const program = join(unpackArchive(user), "plainsight-app");
  const fuses = execFileSync("npx", ["--no", "electron-fuses", "read", "--app", program], {
    cwd: ROOT,
    encoding: "utf8",
    env: { ...process.env, FORCE_COLOR: "0" },
  });
  expect(fuses).toContain("OnlyLoadAppFromAsar is Enabled");
  expect(fuses).toContain("EnableNodeOptionsEnvironmentVariable is Disabled");
  expect(fuses).toContain("EnableNodeCliInspectArguments is Disabled");
});

test("without the app beside it, the command says so", async ({ user }) => {
  rmSync(join(installLink(user), "plainsight-app"));
  expect(await user.exec(["plainsight", "ask", "ls"])).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("Link to this command"),
  });
});
