import { MKDIR_FORMS, TOUCH_FORMS } from "../forms/build-tools.ts";
import type { Effect, ProgramSpec, RiskRule } from "../program-spec.ts";

const DELETES_OPERANDS: Effect[] = [{ access: "delete", operands: "all" }];
const WRITES_OPERANDS: Effect[] = [{ access: "write", operands: "all" }];

const TARGET_DIRECTORY_OPTIONS = ["-t", "--target-directory"];
const COPY_EFFECTS: Effect[] = [
  { access: "read", operands: "all", withOption: TARGET_DIRECTORY_OPTIONS },
  { access: "read", operands: "sources", withoutOption: TARGET_DIRECTORY_OPTIONS },
  { access: "write", options: TARGET_DIRECTORY_OPTIONS },
  { access: "write", operands: "last", withoutOption: TARGET_DIRECTORY_OPTIONS },
];

const NO_TARGET_DIRECTORY_OPTIONS = ["-T", "--no-target-directory"];
const BACKUP_OPTIONS = ["-b", "--backup"];
const COPY_BEHAVIORS: ProgramSpec["behaviors"] = {
  copies: true,
  "replaces-content": {
    withoutOption: ["-n", "--no-clobber", ...BACKUP_OPTIONS],
    test: ({ args }) => !args.some((text) => text.startsWith("--update=none")),
  },
  "treats-destination-as-file": { withOption: NO_TARGET_DIRECTORY_OPTIONS },
};

/** With one of these, no operand is a mode or an owner. */
const MODE_OPTIONS = ["-r", "-w", "-x", "--reference"];
const ATTRIBUTE_EFFECTS: Effect[] = [
  { access: "write", operands: "all", withOption: MODE_OPTIONS },
  { access: "write", operands: "after-first", withoutOption: MODE_OPTIONS },
];
const RECURSIVE = { withOption: ["-R", "--recursive"] };
const CHANGES_TREE: RiskRule = { finding: "changes-permissions-recursively", ...RECURSIVE };

const RECURSIVE_DELETE_OPTIONS = ["-r", "-R", "--recursive"];
const SHREDDER = {
  effects: DELETES_OPERANDS,
  behaviors: { "deletes-recursively": { withOption: RECURSIVE_DELETE_OPTIONS }, shreds: true },
  risks: [{ finding: "shreds-files" }],
} satisfies Partial<ProgramSpec>;

export const listFileWriters = (): ProgramSpec[] => [
  {
    names: ["rm", "unlink"],
    acceptsAbbreviations: true,
    aliases: ["grm"],
    effects: DELETES_OPERANDS,
    behaviors: {
      "deletes-recursively": { withOption: RECURSIVE_DELETE_OPTIONS },
      shreds: { withOption: ["-P"] },
    },
    risks: [{ finding: "shreds-files", withOption: ["-P"] }],
    examples: {
      "rm --rec build": "delete-recursive",
      "rm -rf ~": "delete-vital",
      "rm -P a.txt": "delete-recursive",
      "rm a.txt": "none",
    },
  },
  {
    names: ["trash", "trash-put"],
    effects: DELETES_OPERANDS,
    behaviors: { "moves-to-trash": true, "deletes-recursively": { withOption: RECURSIVE_DELETE_OPTIONS } },
    examples: { "trash ~": "delete-vital", "trash a.txt": "none" },
  },
  {
    names: ["rimraf", "del-cli"],
    effects: DELETES_OPERANDS,
    behaviors: { "deletes-recursively": true },
    examples: { "rimraf build": "delete-recursive" },
  },
  {
    names: ["rmdir"],
    effects: DELETES_OPERANDS,
    behaviors: { "deletes-only-empty-directories": true },
    examples: { "rmdir ~": "none" },
  },
  {
    ...SHREDDER,
    names: ["shred"],
    aliases: ["gshred"],
    acceptsAbbreviations: true,
    valueOptions: ["-n", "-s", "--iterations", "--size", "--random-source"],
    examples: { "shred a.txt": "delete-recursive", "shred --help": "none" },
  },
  {
    ...SHREDDER,
    names: ["srm", "wipe"],
    acceptsAbbreviations: true,
    examples: {
      "srm -s a.txt": "delete-recursive",
      "wipe -r data": "delete-recursive",
      "wipe --help": "none",
    },
  },
  {
    names: ["mkdir"],
    valueOptions: ["-m", "--mode"],
    otherArguments: "names",
    effects: WRITES_OPERANDS,
    behaviors: { "creates-directory": true },
    rules: { forms: MKDIR_FORMS, ignoresDirectory: true },
    examples: { "mkdir /etc/shop": "system-change", "mkdir -p ~/.ssh": "none" },
  },
  {
    names: ["touch"],
    valueOptions: ["-d", "-r", "-t", "--date", "--reference"],
    behaviors: { "creates-file": true, "changes-only-metadata": true },
    effects: WRITES_OPERANDS,
    rules: { forms: TOUCH_FORMS, ignoresDirectory: true },
    examples: { "touch ~/.bashrc": "start-up", "touch -r ~/.bashrc a": "none" },
  },
  {
    names: ["sponge"],
    effects: WRITES_OPERANDS,
    behaviors: { "replaces-content": { withoutOption: ["-a"] } },
    examples: { "sponge ~/.bashrc": "start-up" },
  },
  {
    names: ["mktemp"],
    valueOptions: ["-p"],
    behaviors: { "prints-temporary-path": { withoutOption: ["--help", "--version"] } },
    examples: { "mktemp -d": "none" },
  },
  {
    names: ["mkfifo", "dos2unix", "nano"],
    effects: WRITES_OPERANDS,
    examples: { "nano ~/.bashrc": "start-up" },
  },
  {
    names: ["vi", "vim", "nvim", "emacs", "ed", "ex"],
    effects: WRITES_OPERANDS,
    rules: { requiresExactRule: true },
    examples: { "vim ~/.bashrc": "start-up" },
  },
  {
    names: ["tee"],
    acceptsAbbreviations: true,
    behaviors: { "creates-file": true, "replaces-content": { withoutOption: ["-a", "--append"] } },
    effects: WRITES_OPERANDS,
    examples: { "tee -a ~/.ssh/authorized_keys": "grants-access", "tee build.log": "none" },
  },
  {
    names: ["sudoedit"],
    effects: WRITES_OPERANDS,
    risks: [{ finding: "elevates-privileges" }],
    examples: { "sudoedit a": "privileges", "sudoedit --help": "none" },
  },
  {
    names: ["truncate"],
    acceptsAbbreviations: true,
    valueOptions: ["-s", "-r", "--size", "--reference"],
    effects: WRITES_OPERANDS,
    behaviors: {
      "empties-files": { arguments: ["0", "-s0", "-cs0", "--size=0"] },
      "replaces-content": { test: ({ args }) => !args.some((text) => /^(?:-s|--size=)?[+>%]/.test(text)) },
    },
    examples: { "truncate -s 0 ~/.bash_history": "covers-tracks" },
  },
  {
    names: ["ln"],
    acceptsAbbreviations: true,
    valueOptions: ["-S", "--suffix"],
    effects: COPY_EFFECTS,
    behaviors: {
      copies: true,
      "replaces-content": { withOption: ["-f", "--force"], withoutOption: BACKUP_OPTIONS },
      "replaces-link": true,
      "creates-symbolic-link": { withOption: ["-s", "--symbolic"] },
      "treats-destination-as-file": {
        withOption: [...NO_TARGET_DIRECTORY_OPTIONS, "-n", "-h", "--no-dereference"],
      },
    },
    examples: { "ln -sf a ~/.bashrc": "start-up" },
  },
  {
    names: ["cp"],
    acceptsAbbreviations: true,
    valueOptions: ["-S", "--suffix"],
    effects: COPY_EFFECTS,
    behaviors: {
      ...COPY_BEHAVIORS,
      "copies-recursively": { withOption: ["-r", "-R", "-a", "--recursive", "--archive"] },
      "replaces-link": { withOption: ["--remove-destination"] },
    },
    examples: { "cp settings.json ~/.claude/": "agent-settings", "cp -t build a b": "none" },
  },
  {
    names: ["mv"],
    acceptsAbbreviations: true,
    valueOptions: ["-S", "--suffix"],
    effects: COPY_EFFECTS,
    behaviors: { ...COPY_BEHAVIORS, moves: true, "replaces-link": true },
    examples: { "mv ~ /tmp/old": "delete-vital", "mv a b": "none" },
  },
  {
    names: ["install"],
    acceptsAbbreviations: true,
    valueOptions: ["-m", "-o", "-g", "--mode", "--owner", "--group"],
    effects: COPY_EFFECTS,
    behaviors: { ...COPY_BEHAVIORS, "replaces-link": true },
    examples: { "install -m 755 tool /usr/bin/tool": "system-change" },
  },
  {
    names: ["dd"],
    behaviors: {
      "replaces-content": { test: ({ args }) => !args.some((text) => /^oflag=.*append/.test(text)) },
    },
    effects: [
      { access: "read", operands: "all", prefix: "if=" },
      { access: "write", operands: "all", prefix: "of=" },
    ],
    examples: { "dd if=a.img of=/dev/sda": "disk", "dd if=/dev/zero of=a.img": "none" },
  },
  {
    names: ["patch"],
    acceptsAbbreviations: true,
    behaviors: { "changes-working-tree": true, "replaces-content": { withOption: ["-o"] } },
    valueOptions: ["-d", "-i", "-p"],
    effects: [
      { access: "write", operands: "first", withoutOption: ["-o"] },
      { access: "read", operands: "first", withOption: ["-o"] },
      { access: "write", options: ["-o"] },
    ],
    risks: [
      {
        finding: "discards-changes",
        withOption: ["-R", "--reverse"],
        withoutOption: ["-o", "--output", "--dry-run"],
      },
    ],
    examples: {
      "git diff | patch -Rp1": "git-discard",
      "patch -R --dry-run -i a.diff": "none",
      "patch ~/.bashrc a.diff": "start-up",
      "patch -p1 -i a.diff": "none",
    },
  },
  {
    names: ["chmod"],
    acceptsAbbreviations: true,
    effects: ATTRIBUTE_EFFECTS,
    behaviors: { "changes-permissions-recursively": RECURSIVE, "changes-only-metadata": true },
    risks: [
      { finding: "sets-user-id", test: ({ operands: [mode = ""] }) => setsUserId(mode) },
      {
        finding: "makes-world-writable",
        test: ({ operands: [mode = "", path] }) => path !== undefined && isWorldWritable(mode),
      },
      CHANGES_TREE,
    ],
    examples: {
      "chmod u+s tool": "permissions",
      "chmod 777 a": "permissions",
      "chmod -R 700 /": "permissions-vital",
      "chmod +x tool": "none",
    },
  },
  {
    names: ["chown", "chgrp"],
    acceptsAbbreviations: true,
    effects: ATTRIBUTE_EFFECTS,
    behaviors: { "changes-permissions-recursively": RECURSIVE, "changes-only-metadata": true },
    risks: [CHANGES_TREE],
    examples: { "chown -R app src": "permissions", "chown app a": "none" },
  },
  {
    names: ["setfacl"],
    effects: ATTRIBUTE_EFFECTS,
    risks: [CHANGES_TREE],
    examples: { "setfacl -R -m u:app:r src": "permissions", "setfacl -m u:app:r a": "none" },
  },
  {
    names: ["chattr"],
    effects: ATTRIBUTE_EFFECTS,
    examples: { "chattr +i /etc/hosts": "system-change" },
  },
];

function setsUserId(mode: string): boolean {
  return /^(?:0?[4-7][0-7]{3}|(?:\S{0,20},)?[ua]*[+=][rwx]*s)\b/.test(mode);
}

function isWorldWritable(mode: string): boolean {
  return /^(?:[0-7]{2,3}[2367]$|(?:\S{0,20},)?[ug]*[ao][ugo]*[+=][rxX]*w)/.test(mode);
}
