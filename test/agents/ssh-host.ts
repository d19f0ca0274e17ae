import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quoteShellWord } from "../../app/text/quoting.ts";

/** The tests have a network namespace to themselves, so any port is free. */
const PORT = 2222;
/** The only programs on the remote host's PATH, besides the agent. */
const REMOTE_PROGRAMS = ["sh", "bash", "curl", "cat", "sleep", "mkdir", "chmod", "rm", "touch", "env"];

const findExecutable = (program: string): string =>
  execFileSync("which", [program], { encoding: "utf8" }).trim();

export function writeScript(path: string, line: string): void {
  writeFileSync(path, `#!/bin/sh\n${line}\n`, { mode: 0o755 });
}

interface HostOptions {
  /** Its sessions start here, with nothing but `env`. */
  cwd: string;
  env: Record<string, string> & { HOME: string };
}

/** Starts a real sshd, and puts an `ssh` in `localBin` that knows it as `devbox` and reads none of the user's files. */
export async function startSshHost(directory: string, { cwd, env }: HostOptions) {
  const getPath = (name: string): string => join(directory, name);
  for (const bin of ["local", "remote"]) mkdirSync(getPath(bin), { recursive: true });
  for (const program of REMOTE_PROGRAMS) symlinkSync(findExecutable(program), getPath(`remote/${program}`));
  for (const key of ["host", "user"])
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", getPath(key)]);

  const variables = Object.entries({ ...env, PATH: getPath("remote"), TERM: "screen" }).map((pair) =>
    quoteShellWord(pair.join("=")),
  );
  writeScript(
    getPath("session"),
    `cd ${cwd} && exec env -i ${variables.join(" ")} sh -c "\${SSH_ORIGINAL_COMMAND:-sh}"`,
  );
  writeScript(getPath("local/ssh"), `exec ${findExecutable("ssh")} -F ${getPath("ssh_config")} "$@"`);
  writeFileSync(
    getPath("ssh_config"),
    `Host devbox
      HostName 127.0.0.1
      Port ${PORT}
      IdentityFile ${getPath("user")}
      IdentitiesOnly yes
      UserKnownHostsFile ${getPath("known_hosts")}
      StrictHostKeyChecking accept-new\n`,
  );
  writeFileSync(
    getPath("sshd_config"),
    `ListenAddress 127.0.0.1:${PORT}
    HostKey ${getPath("host")}
    AuthorizedKeysFile ${getPath("user.pub")}
    AuthenticationMethods publickey
    StrictModes no
    PidFile none
    PermitUserRC no
    SetEnv HOME=${env.HOME}
    ForceCommand ${getPath("session")}\n`,
  );

  // Run as root, sshd insists on this directory, which only its service would create.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  const sshd = spawn("/usr/sbin/sshd", ["-D", "-e", "-f", getPath("sshd_config")], { env: {} });
  const [firstOutput] = await once(sshd.stderr, "data");
  if (!String(firstOutput).includes("listening")) throw new Error(`sshd did not start: ${firstOutput}`);
  return { localBin: getPath("local"), remoteBin: getPath("remote"), stop: () => sshd.kill() };
}
