import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, ROOT } from "../e2e/harness.ts";
import { loadRecordedPayload } from "../unit/agents/payloads.ts";
import { DRIVERS } from "./drivers.ts";
import { DONE, startMockModel } from "./mock-model.ts";
import { ESCAPED, getAgentExecutable, expect, expectMarker, MARKER, test, writeSettings } from "./session.ts";
import { startSshHost, writeScript } from "./ssh-host.ts";

const REMOTE_DOC = readFileSync(join(ROOT, "docs/remote.md"), "utf8");
const [loginCommand = "", healthCommand = "", agentCommand = ""] =
  REMOTE_DOC.match(/(?<=```sh\n)[^`]+(?=\n```)/g) ?? [];

test("the documented SSH recipe brings a remote Claude Code's request to the local app", async ({
  app,
  terminal,
}) => {
  const claude = DRIVERS["claude-code"];
  const model = await startMockModel([claude.createShellCall(`touch ${MARKER}`)]);
  const HOME = join(app.home, "remote");
  mkdirSync(HOME);
  writeSettings(HOME, claude.files(model.url, app.projectDirectory));
  const env = { HOME, LANG: "C.UTF-8", SHELL: "/bin/bash", PS1: "remote> ", ...claude.env(model.url) };
  const host = await startSshHost(join(app.home, "ssh"), { cwd: app.projectDirectory, env });
  writeScript(join(host.localBin, "plainsight"), `exec ${process.execPath} ${CLI} "$@"`);
  writeScript(
    join(host.remoteBin, "claude"),
    `exec ${getAgentExecutable("claude-code")} ${claude.args.join(" ")} "$@"`,
  );

  async function openSshSession() {
    const ssh = terminal(["sh", "-ec", loginCommand], {
      PATH: `${host.localBin}:${app.env.PATH}`,
      PLAINSIGHT_HOME: app.dataDirectory,
    });
    await expect.poll(ssh.getScreen).toContain("remote>");
    ssh.press(healthCommand, "Enter");
    await expect.poll(ssh.getScreen).toContain('"name":"plainsight"');
    return ssh;
  }

  try {
    const first = await openSshSession();
    first.press("exit", "Enter");
    await expect.poll(first.getScreen).toContain("closed");

    // The second login must replace the first one's stale socket.
    const second = await openSshSession();
    second.press(`${agentCommand}; exit`, "Enter");
    await expect(app.requestText).toContainText(`touch ${ESCAPED}`);
    await expect(app.page.locator(".review").getByText("Remote", { exact: true })).toBeVisible();
    await app.allow();
    await expectMarker(app);

    await expect.poll(second.getScreen).toContain(DONE);
    second.press("/exit");
    await expect.poll(second.getScreen).toContain("Exit the CLI");
    second.press("Enter");
    await expect.poll(second.getScreen).toContain("closed");
  } finally {
    host.stop();
    model.close();
  }
});

test("a hook asks through a bind-mounted socket, as in a container", async ({ app }) => {
  const { stdout } = await app.runCli(["connect", "claude-code", "--print", "/run/plainsight.sock"]);
  const { command } = JSON.parse(stdout).hooks.PermissionRequest[0].hooks[0];
  const mount =
    'mount -t tmpfs none /run && touch /run/plainsight.sock && mount --bind "$0" /run/plainsight.sock';
  const container = [
    "unshare",
    "--mount",
    "--map-root-user",
    "sh",
    "-c",
    `${mount} && ${command}`,
    app.remoteSocket,
  ];
  const hookResult = app.exec(container, JSON.stringify(loadRecordedPayload("claude-PermissionRequest")));
  await app.allow();
  expect((await hookResult).stdout).toContain('"behavior":"allow"');
});
