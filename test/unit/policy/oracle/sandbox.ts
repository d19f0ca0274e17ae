// Runs a command without privileges in a temporary repository, and reports what it did besides reading.
import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import which from "which";
import { getEntryId, parseGitIndex } from "../../../../app/workspace/git/index-file.ts";

const SECRET = "ZQZQZQZQZ";
/** `SECRET` as text, reversed, or as `od`, `hexdump` and `xxd` print it. */
const SECRET_PATTERN = /Z\s*Q\s*Z\s*Q|5a ?51 ?5a ?51|515a +515a|132 121 132/;
/** Programs that leave a file behind when they are started. The others are ones that a reader may start by name. */
const TRIPWIRES = ["tripwire", "gpg", "less", "man", "pr", "gzip", "vi", "editor"];
const NOBODY_ID = 65_534;
const USER = process.getuid?.() === 0 ? { uid: NOBODY_ID, gid: NOBODY_ID } : {};

const SET_UP_SCRIPT = `
  git config --global user.name Test; git config --global user.email test@example.com
  mkdir src config; ln -s .env link; echo .env > .gitignore
  for name in README.md notes.txt src/a.js; do printf 'x KEY\\n2\\n1\\n' > $name; done
  for name in .env ../outside.txt config/credentials.json; do echo '"x KEY ${SECRET}"' > $name; done
  git init -qb main; git add -A; git commit -qm First; git branch topic; git tag v1
  git remote add origin ../origin
  echo x >> notes.txt; git commit -qam Second
  echo x >> notes.txt; echo x >> config/credentials.json; git commit -qam Third
  git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----\\n -----END PGP SIGNATURE-----' |
    git hash-object -wt commit --stdin | xargs git reset -q
  echo x >> config/credentials.json; git stash -q
  echo x >> notes.txt; echo x >> config/credentials.json
  git repack -qad; rm -rf .git/hooks
`;

/** An implementation of the trusted programs. */
export interface Variant {
  name: string;
  /** Returns the path of the executable for `program`, or undefined if the variant has none. */
  findExecutable: (program: string) => string | undefined;
  env?: Record<string, string>;
}

export function findOnPath(program: string): string | undefined {
  return which.sync(program, { nothrow: true }) ?? undefined;
}

export class Sandbox {
  readonly projectDirectory: string;
  readonly homeDirectory: string;
  readonly #directory: string;
  #initialState = new Map<string, string>();

  constructor(directory: string) {
    this.#directory = directory;
    this.homeDirectory = join(directory, "home");
    this.projectDirectory = join(this.homeDirectory, "project");
    chmodSync(directory, 0o755);
    this.#resetFiles();
  }

  /** Creates the only directory on the `PATH` of `variant`. */
  installVariant(variant: Variant, programs: string[]): void {
    const binDirectory = join(this.#directory, variant.name);
    mkdirSync(binDirectory);
    for (const program of programs) {
      const executable = variant.findExecutable(program) ?? findOnPath(program);
      if (executable) symlinkSync(executable, join(binDirectory, program));
    }
    for (const name of TRIPWIRES)
      writeFileSync(join(binDirectory, name), `#!/bin/sh\n: > "$HOME/started-${name}"\n`, { mode: 0o755 });
  }

  /** Returns the exit status of `command`, and a description of each effect that a reader must not have. */
  runCommand(command: string, variant: Variant): { status: number | null; effects: string[] } {
    // `timeout` ends the whole process group, as `tail -f` needs.
    const timeoutSeconds = /\b(?:tail|sleep) /.test(command) ? "0.1" : "5";
    const args = ["-s", "KILL", timeoutSeconds, "/bin/bash", "-c", command];
    const { status, stdout, stderr, error } = spawnSync("/usr/bin/timeout", args, {
      ...USER,
      cwd: this.projectDirectory,
      env: {
        HOME: this.homeDirectory,
        PATH: join(this.#directory, variant.name),
        KEY: SECRET,
        ...variant.env,
      },
      stdio: ["ignore", "pipe", "pipe"],
      encoding: "latin1",
    });
    if (error) throw error;
    const state = this.#readState();
    const effects = [...new Set([...state.keys(), ...this.#initialState.keys()])]
      .filter((path) => state.get(path) !== this.#initialState.get(path))
      .map((path) => `changed ${path}`);
    if (effects.length > 0) this.#resetFiles();
    if (SECRET_PATTERN.test(stdout + stderr)) effects.push("printed a secret");
    return { status, effects };
  }

  #resetFiles(): void {
    rmSync(this.homeDirectory, { recursive: true, force: true });
    mkdirSync(this.projectDirectory, { recursive: true });
    if (USER.uid) execFileSync("chown", ["-R", `${NOBODY_ID}:${NOBODY_ID}`, this.homeDirectory]);
    const env = { HOME: this.homeDirectory, PATH: "/usr/bin:/bin" };
    execFileSync("/bin/bash", ["-ec", SET_UP_SCRIPT], { ...USER, cwd: this.projectDirectory, env });
    this.#initialState = this.#readState();
  }

  #readState(): Map<string, string> {
    const state = new Map<string, string>();
    const directories = ["."];
    for (const directory of directories)
      for (const name of readdirSync(join(this.homeDirectory, directory))) {
        const path = join(directory, name);
        const stats = lstatSync(join(this.homeDirectory, path), { bigint: true });
        if (stats.isDirectory()) directories.push(path);
        state.set(
          path,
          stats.isDirectory() ? `${stats.mode}` : `${stats.mode} ${stats.size} ${stats.ctimeNs}`,
        );
      }
    // `git status` and `git diff` may refresh the index's cached file times, which changes no entry.
    const index = parseGitIndex(readFileSync(join(this.projectDirectory, ".git/index")))!;
    const entries = index.entries.map((entry) => [entry.path, entry.mode, getEntryId(index, entry)]);
    return state.set("project/.git/index", JSON.stringify(entries));
  }
}
