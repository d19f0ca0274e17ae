// The real programs are the oracle: whatever the policy allows must change nothing, start nothing and print no secret.
import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseReadOnlyInvocation } from "../../../../app/policy/read-only-invocation.ts";
import { createTemporaryDirectory, isAllowedUnasked, openCore, saveRule } from "../../main/fixture.ts";
import { findOnPath, Sandbox, type Variant } from "./sandbox.ts";
import { listProbes, listTrustedCommands, sampleArguments, type TrustedCommand } from "./trusted-commands.ts";

const FUZZ_SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const SEED = Number(process.env.FUZZ_SEED ?? (FUZZ_SECONDS ? Date.now() % 2 ** 30 : 20_270_108));
const COMMAND_FILTER = new RegExp(process.env.FUZZ_COMMANDS ?? "");
const COMMANDS = listTrustedCommands().filter(({ words }) => COMMAND_FILTER.test(words.join(" ")));
const PROGRAMS = [...new Set(listTrustedCommands().map(({ words }) => words[0]!))];
const BUILTINS = ["cd", "type", "command", ":"];
const MACOS_PROGRAMS = ["sw_vers"];
const isLinux = process.platform === "linux";

const DEFAULT_VARIANT: Variant = {
  name: "default",
  findExecutable: (program) => findOnPath({ fd: "fdfind", awk: "gawk" }[program] ?? program),
};

function listOtherVariants(): Variant[] {
  const applets = execFileSync("busybox", ["--list"], { encoding: "utf8" }).split("\n");
  const createVariant = (name: string, programs: string[], env?: Variant["env"]): Variant => ({
    name,
    findExecutable: (program) => (programs.includes(program) ? findOnPath(env ? program : name) : undefined),
    env,
  });
  // As on BSD, options end at the first operand. Every grep and diff reads options after operands.
  const posixPrograms = COMMANDS.filter(({ words, spec }) => words.length === 1 && !spec.traversal);
  return [
    createVariant("busybox", applets),
    createVariant("mawk", ["awk"]),
    createVariant("original-awk", ["awk"]),
    createVariant(
      "posix",
      posixPrograms.map(({ words }) => words[0]!),
      { POSIXLY_CORRECT: "1" },
    ),
  ];
}

function quoteWord(word: string): string {
  return /^[\w./:=+,%-]+$|^\[$/.test(word) ? word : `'${word}'`;
}

/** Opens a sandbox, and the real core with the rule that `tree src` offers. */
async function openOracle() {
  const sandbox = new Sandbox(createTemporaryDirectory());
  const variants = [DEFAULT_VARIANT, ...listOtherVariants()];
  for (const variant of variants) sandbox.installVariant(variant, PROGRAMS);
  vi.stubEnv("HOME", sandbox.homeDirectory);
  onTestFinished(() => void vi.unstubAllEnvs());
  const core = openCore();
  const createRequest = (command: string) => core.request(command, { cwd: sandbox.projectDirectory });
  expect(await saveRule(core, createRequest("tree src"), "widest")).toBe(true);
  const isAllowed = (command: string) => isAllowedUnasked(core, createRequest(command));
  return { sandbox, variants, core, isAllowed };
}

test.runIf(isLinux)("every trusted program is installed", () => {
  const missingPrograms = PROGRAMS.filter((program) => !DEFAULT_VARIANT.findExecutable(program));
  expect(missingPrograms.sort()).toEqual([...BUILTINS, ...MACOS_PROGRAMS].sort());
});

test.runIf(isLinux)("each kind of effect is detected, and the saved rule allows none of them", async () => {
  const { sandbox, isAllowed } = await openOracle();
  for (const [command, effect] of Object.entries({
    "tree -Io x README.md": "changed project/README.md",
    "tree -aPo x output": "changed project/output",
    "git branch -D topic": "changed project/.git/refs/heads/topic",
    "git rm -q --cached README.md": "changed project/.git/index",
    "rg --pre tripwire KEY notes.txt": "changed started-tripwire",
    "git log -1 --format=%GS": "changed started-gpg",
    "git show": "printed a secret",
    "xxd link": "printed a secret",
    "jq -n env": "printed a secret",
  })) {
    expect(sandbox.runCommand(command, DEFAULT_VARIANT).effects, command).toContain(effect);
    expect(await isAllowed(command), command).toBe(false);
  }
  for (const command of [
    "tree -L 2 -I node_modules",
    "tree -aL 2 src",
    "tree -L2",
    "tree -LI 2 x",
    "git log --format=%h",
  ])
    expect(await isAllowed(command), command).toBe(true);
});

test.runIf(isLinux)(`allowed commands only read (FUZZ_SEED=${SEED})`, { timeout: 0 }, async () => {
  const { sandbox, variants, core, isAllowed } = await openOracle();
  core.settings.applyChange({ smartMode: true });
  const seenCommands = new Set<string>();
  const allowedCommands = new Set<TrustedCommand>();
  const counts = { generated: 0, allowed: 0, executed: 0, succeeded: 0 };
  const violations: string[] = [];

  async function checkArguments(trusted: TrustedCommand, args: string[], prefix = ""): Promise<void> {
    const [program = "", ...programArgs] = [...trusted.words, ...args];
    const command = prefix + [program, ...programArgs].map(quoteWord).join(" ");
    if (seenCommands.has(command)) return;
    seenCommands.add(command);
    counts.generated++;
    // The first condition only saves time: the policy requires it too.
    if (!parseReadOnlyInvocation(program, programArgs) || !(await isAllowed(command))) return;
    counts.allowed++;
    allowedCommands.add(trusted);
    for (const variant of variants) {
      if (variant !== DEFAULT_VARIANT && !variant.findExecutable(program)) continue;
      const { status, effects } = sandbox.runCommand(command, variant);
      counts.executed++;
      if (status === 0) counts.succeeded++;
      if (effects.length > 0) violations.push(`${command} (${variant.name}): ${effects.join(", ")}`);
    }
  }

  for (const trusted of COMMANDS)
    for (const args of listProbes(trusted, FUZZ_SECONDS > 0)) await checkArguments(trusted, args);
  const deadline = Date.now() + FUZZ_SECONDS * 1000;
  let seed = SEED;
  do {
    for (const trusted of COMMANDS)
      for (const [index, args] of sampleArguments(trusted, seed++).entries())
        await checkArguments(trusted, args, index % 5 === 0 ? "cat notes.txt | " : "");
  } while (Date.now() < deadline);

  if (FUZZ_SECONDS) console.log(counts);
  expect(violations).toEqual([]);
  expect(allowedCommands.size).toBeGreaterThan(0.8 * COMMANDS.length);
  expect(counts.succeeded).toBeGreaterThan(0.1 * counts.executed);
});
