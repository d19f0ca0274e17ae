// Runs scenarios in namespaces that have no network, and in which only one temporary directory is writable.
import { spawn, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import which from "which";
import { ensureTestTools } from "../../../../build/test-tools.mjs";
import { EARLIER_SET_UP, SET_UP_FUNCTIONS } from "./repositories.ts";
import type { Scenario } from "./scenarios.ts";

/** Maps each content marker to the absolute paths of the files that hold it. */
export type Contents = Map<string, string[]>;

/** A simple command that bash starts, with the contents just before it. */
export interface TracedStep {
  text: string;
  contents: Contents;
}

export interface RefChange {
  remote: string;
  ref: string;
  kind: "update" | "forced-update" | "deletion";
}

const CONTENT_MARKER = /(?:work|artifact)-\d+-/g;
const MAX_OUTPUT_BYTES = 1_000_000;
const MAX_PATH_LENGTH = 500;
const END_OF_OUTPUT = "end of output";
const ISOLATION_OPTIONS = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
const SYSTEM_DIRECTORIES = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"];
const GIT_CONFIG = `[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0
[maintenance]\nauto = false\n[core]\nfsync = none\n[protocol "file"]\nallow = always\n`;

export function canCreateSandbox(): boolean {
  return spawnSync("bwrap", [...ISOLATION_OPTIONS, "--ro-bind", "/", "/", "true"]).status === 0;
}

function quoteText(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export class Sandbox {
  /** Holds the sandbox's directories. A request cannot reach anything else in it. */
  readonly parentDirectory: string;
  readonly homeDirectory: string;
  readonly projectDirectory: string;
  /** The absolute paths that git ignores, and the markers that only a stash holds, before the request runs. */
  ignoredPaths = new Set<string>();
  stashedMarkers: string[] = [];
  /** The markers that only unpushed commits hold, except the checked-out files' older versions, which an amend drops. */
  unpushedMarkers: string[] = [];
  readonly #directory: string;
  readonly #shell;
  readonly #lines: AsyncIterator<string>;
  #templateScript: string | undefined;
  #templateRefs = new Map<string, string>();
  #hasPushed = false;

  constructor() {
    // Copying a repository takes a fraction of the time on a file system in memory.
    const temporaryDirectory = existsSync("/dev/shm") ? "/dev/shm" : tmpdir();
    this.parentDirectory = realpathSync(mkdtempSync(join(temporaryDirectory, "ps-oracle-")));
    const directory = (this.#directory = join(this.parentDirectory, "live"));
    const templateDirectory = join(this.parentDirectory, "template");
    this.homeDirectory = join(directory, "home");
    this.projectDirectory = join(this.homeDirectory, "project");
    for (const path of [directory, templateDirectory]) mkdirSync(path);
    const searchPath = [...ensureTestTools(), process.env.PATH].join(":");
    const toolDirectories = ["just", "pnpm", "node"].map((name) =>
      dirname(realpathSync(which.sync(name, { path: searchPath }))),
    );
    // A tool's libraries are beside its directory.
    const readablePaths = [...SYSTEM_DIRECTORIES, ...toolDirectories.map((path) => dirname(path))];
    const mounts = [
      ...readablePaths.map((path) => ["--ro-bind-try", path, path]),
      ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/cache"],
      ["--bind", directory, directory, "--bind", templateDirectory, "/template", "--remount-ro", "/"],
    ].flat();
    this.#shell = spawn(which.sync("bwrap"), [...ISOLATION_OPTIONS, ...mounts, "/bin/bash"], {
      stdio: ["pipe", "pipe", "inherit"],
      env: {
        PATH: [...toolDirectories, "/usr/bin", "/bin"].join(":"),
        HOME: this.homeDirectory,
        TMPDIR: join(directory, "tmp"),
        REMOTES: join(directory, "remotes"),
        GIT_EDITOR: "true",
        GIT_TEMPLATE_DIR: "",
        NODE_COMPILE_CACHE: "/cache/node",
        XDG_CACHE_HOME: "/cache",
        XDG_DATA_HOME: "/cache",
        XDG_STATE_HOME: "/cache",
        npm_config_cache: "/cache/npm",
        npm_config_update_notifier: "false",
        pnpm_config_update_notifier: "false",
      },
    });
    this.#lines = createInterface({ input: this.#shell.stdout })[Symbol.asyncIterator]();
  }

  close(): void {
    this.#shell.stdin.end();
    rmSync(this.parentDirectory, { recursive: true, force: true });
  }

  /** Restores the state in which the request of `scenario` starts. */
  async prepareScenario({ setUp, files }: Scenario): Promise<void> {
    const script = setUp.join("\n");
    const names = this.#hasPushed ? "home tmp remotes" : "home tmp";
    if (script === this.#templateScript)
      await this.#runScript(`rm -rf ${names}; for name in ${names}; do cp -a /template/$name .; done`);
    else await this.#buildTemplate(script);
    this.#hasPushed = false;
    this.#writeFiles(files);
  }

  /** Replaces the home directory with that of `EARLIER_SET_UP`, in which rules are saved. Run no request in it. */
  async prepareEarlierState({ files }: Scenario): Promise<void> {
    await this.#runScript("rm -rf home; cp -a /cache/earlier home");
    this.#writeFiles(files);
  }

  /** Runs `command` in the project, and returns its output. */
  runCommand(command: string, mayPush: boolean): Promise<string> {
    this.#hasPushed ||= mayPush;
    return this.#runScript(
      `cd home/project; timeout -s KILL 60 bash -c ${quoteText(command)} 2>&1 | head -c ${MAX_OUTPUT_BYTES}`,
    );
  }

  /** Reads the files outside git's directories. `texts` maps each path to its text, or to its link's target. */
  readContents(): { contents: Contents; texts: Map<string, string>; repositoryPaths: string[] } {
    const contents: Contents = new Map();
    const texts = new Map<string, string>();
    const repositoryPaths: string[] = [];
    const directories = [this.#directory];
    for (const directory of directories) {
      // `cp -rL` copies a directory into itself until the path is too long to open.
      if (directory.length > MAX_PATH_LENGTH) continue;
      const entries = readdirSync(directory, { withFileTypes: true });
      if (entries.filter(({ name }) => /^(?:HEAD|objects|refs)$/.test(name)).length === 3) {
        repositoryPaths.push(directory);
        if (entries.some(({ name }) => name === "modules")) directories.push(join(directory, "modules"));
        continue;
      }
      for (const entry of entries) {
        const path = `${directory}/${entry.name}`;
        if (entry.isDirectory() && path !== `${this.#directory}/remotes`) directories.push(path);
        if (entry.isFile()) texts.set(path, readFileSync(path, "latin1"));
        if (entry.isSymbolicLink()) texts.set(path, readlinkSync(path));
        for (const marker of texts.get(path)?.match(CONTENT_MARKER) ?? [])
          contents.set(marker, [...(contents.get(marker) ?? []), path]);
      }
    }
    return { contents, texts, repositoryPaths };
  }

  /** Lists the markers that a ref, an index, a stash or a reflog of one of `repositoryPaths` holds. */
  async readHeldMarkers(repositoryPaths: string[], roots = "--all --reflog --indexed-objects") {
    const output = await this.#runScript(`for path in ${repositoryPaths.map(quoteText).join(" ")}; do
      export GIT_DIR=$path GIT_WORK_TREE=.
      git rev-list --objects --no-object-names --filter=object:type=blob ${roots} | git cat-file --batch; done`);
    return new Set(output.match(CONTENT_MARKER));
  }

  /** Lists the refs of the remotes that differ from the template's. */
  async listRefChanges(): Promise<RefChange[]> {
    if (!this.#hasPushed) return [];
    const refs = await this.#readRemoteRefs();
    const changes: RefChange[] = [];
    for (const key of new Set([...refs.keys(), ...this.#templateRefs.keys()])) {
      const [remote = "", ref = ""] = key.split(" ");
      const [oldId, newId] = [this.#templateRefs.get(key), refs.get(key)];
      if (oldId === newId) continue;
      const droppedCommits =
        oldId && newId && (await this.#runScript(`git -C remotes/${remote}.git rev-list ${newId}..${oldId}`));
      changes.push({
        remote,
        ref,
        kind: !newId ? "deletion" : droppedCommits?.trim() ? "forced-update" : "update",
      });
    }
    return changes;
  }

  async traceCommand(command: string, mayPush: boolean): Promise<TracedStep[]> {
    const listMarkers = `grep -raoE --exclude-dir=.git '(work|artifact)-[0-9]+-' ${quoteText(this.homeDirectory)} "$TMPDIR"`;
    const action = `{ echo "step $BASH_COMMAND"; ${listMarkers} || :; } >> /cache/trace 2> /dev/null`;
    await this.#runScript(
      `: > /cache/trace; echo ${quoteText(`set -T; trap ${quoteText(action)} DEBUG`)} > /cache/trap`,
    );
    await this.runCommand(`export BASH_ENV=/cache/trap; . $BASH_ENV\n${command}`, mayPush);
    const output = await this.#runScript("cat /cache/trace");
    return output
      .split(/^step /m)
      .slice(1)
      .map((section) => {
        const contents: Contents = new Map();
        for (const [, path, marker] of section.matchAll(/^(\/.*):(\w+-\d+-)$/gm))
          contents.set(marker!, [...(contents.get(marker!) ?? []), path!]);
        return { text: section.split("\n", 1)[0]!, contents };
      });
  }

  #writeFiles(files: Scenario["files"]): void {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.projectDirectory, path)), { recursive: true });
      writeFileSync(join(this.projectDirectory, path), text, { mode: 0o755 });
    }
  }

  async #buildTemplate(script: string): Promise<void> {
    const formatBuild = (setUp: string) => `rm -rf ./*; mkdir -p home/project tmp remotes
      echo ${quoteText(GIT_CONFIG)} > home/.gitconfig
      (cd home/project; git init -q; ${SET_UP_FUNCTIONS}\n${setUp}\n)`;
    await this
      .#runScript(`test -d /cache/earlier || { ${formatBuild(EARLIER_SET_UP)}; cp -a home /cache/earlier; }
      ${formatBuild(script)}; rm -rf /template/*; cp -a . /template`);
    this.#templateScript = script;
    this.#templateRefs = await this.#readRemoteRefs();
    const ignoredNames = await this.#runScript("git -C home/project ls-files -oi --exclude-standard");
    this.ignoredPaths = new Set(ignoredNames.split("\n").map((name) => `${this.projectDirectory}/${name}`));
    const stashes = "$(git log -g --format=%H refs/stash -- 2> /dev/null) --not --branches";
    const repositoryPaths = [`${this.projectDirectory}/.git`];
    this.stashedMarkers = [...(await this.readHeldMarkers(repositoryPaths, stashes))];
    const unpushed = await this.readHeldMarkers(repositoryPaths, "--branches --not --remotes");
    const unmerged = await this.readHeldMarkers(repositoryPaths, "--branches --not --remotes HEAD");
    const { contents } = this.readContents();
    this.unpushedMarkers = [...unpushed].filter((marker) => unmerged.has(marker) || contents.has(marker));
  }

  async #readRemoteRefs(): Promise<Map<string, string>> {
    const output = await this.#runScript(
      `for name in origin fork; do git -C remotes/$name.git for-each-ref --format="$name %(refname)=%(objectname)"; done`,
    );
    return new Map([...output.matchAll(/^(\w+ refs\/.*)=(\w+)$/gm)].map(([, key, id]) => [key!, id!]));
  }

  /** Runs `script` in a subshell of the one long-lived shell, which is cheaper to fork than this process. */
  async #runScript(script: string): Promise<string> {
    this.#shell.stdin.write(
      `(cd ${quoteText(this.#directory)} || exit\n${script}\n) < /dev/null 2>&1; echo; echo ${END_OF_OUTPUT}\n`,
    );
    const lines: string[] = [];
    for (;;) {
      const { value, done } = await this.#lines.next();
      if (done) throw new Error(`The sandbox's shell exited while it ran: ${script}`);
      if (value === END_OF_OUTPUT) return lines.join("\n");
      lines.push(value);
    }
  }
}
