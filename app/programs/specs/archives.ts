import type { ProgramSpec } from "../program-spec.ts";
import { DECODING_OPTIONS } from "./shared.ts";

const TAR_WRITE_MODES = ["-c", "-r", "-u", "--create"];

export const listArchivePrograms = (): ProgramSpec[] => [
  {
    names: ["tar"],
    acceptsAbbreviations: true,
    behaviors: {
      "changes-working-tree": { withOption: ["-x", "--extract"] },
      "replaces-content": { withOption: ["-c", "--create"] },
    },
    aliases: ["gtar"],
    syntax: "tar",
    switches: ["--checkpoint"],
    valueOptions: ["-T", "-X", "--exclude"],
    wraps: { operands: "data", scriptOptions: ["-I", "--to-command", "--use-compress-program"] },
    commandSettings: { options: ["--checkpoint-action"], prefixes: ["exec="] },
    risks: [{ finding: "deletes-sources", withOption: ["--remove-files"] }],
    effects: [
      { access: "read", operands: "all", withOption: TAR_WRITE_MODES },
      { access: "write", options: ["-f", "--file"], withOption: TAR_WRITE_MODES },
      { access: "write", options: ["-C", "--directory"], withoutOption: TAR_WRITE_MODES },
    ],
    examples: {
      "tar czf keys.tgz ~/.ssh": "credentials",
      "tar -xf a.tar --checkpoint-action='exec=rm -rf ~'": "delete-vital",
      "tar xzf a.tgz -C build": "none",
    },
  },
  {
    names: ["jar"],
    syntax: "tar",
    valueOptions: ["-C", "-e", "-m", "--main-class", "--manifest"],
    behaviors: { "replaces-content": { withOption: ["-c", "--create"] } },
    effects: [
      { access: "read", operands: "all" },
      { access: "write", options: ["-f", "--file"], withOption: TAR_WRITE_MODES },
    ],
    examples: { "jar cf a.jar .env": "credentials", "jar tf a.jar": "none" },
  },
  {
    names: ["zip"],
    valueOptions: ["-x", "-i"],
    risks: [{ finding: "deletes-sources", withOption: ["-m", "--move"] }],
    effects: [
      { access: "read", operands: "after-first" },
      { access: "write", operands: "first" },
    ],
    secrets: [{ label: "password", options: ["-P"] }],
    examples: {
      "zip -P SECRET a.zip a": "masked",
      "zip a.zip .env": "credentials",
      "zip -r a.zip src -x .env": "none",
    },
  },
  {
    names: ["7z", "7za", "7zz", "rar", "unrar"],
    attachedValueOptions: ["-p"],
    secrets: [{ label: "password", options: ["-p"] }],
    examples: { "7z a -pSECRET a.7z src": "masked" },
  },
  {
    names: ["unzip"],
    behaviors: { "changes-working-tree": { withoutOption: ["-l", "-t", "-p"] } },
    valueOptions: ["-x"],
    effects: [{ access: "write", options: ["-d"] }],
    secrets: [{ label: "password", options: ["-P"] }],
    examples: {
      "unzip -P SECRET a.zip": "masked",
      "unzip a.zip -d /etc": "system-change",
      "unzip a.zip": "none",
    },
  },
  {
    names: ["gzip", "bzip2", "xz", "zstd"],
    acceptsAbbreviations: true,
    effects: [
      { access: "read", operands: "all" },
      { access: "write", options: ["-o"] },
    ],
    behaviors: {
      "replaces-content": { withOption: ["-f", "--force"] },
      decodes: DECODING_OPTIONS,
      "alters-sources": { withoutOption: ["-c", "-k", "--stdout", "--keep"] },
    },
    examples: { "gzip -dc a.gz | sh": "decode-and-run", "gzip -d a.gz": "none" },
  },
  {
    names: ["gunzip", "zcat", "bunzip2", "bzcat", "unxz", "xzcat", "uudecode"],
    behaviors: { decodes: true },
    examples: { "zcat a.gz | sh": "decode-and-run", "zcat a.gz": "none" },
  },
  {
    names: ["base64", "base32", "basenc"],
    acceptsAbbreviations: true,
    effects: [
      { access: "read", operands: "all" },
      { access: "write", options: ["-o", "--output"] },
    ],
    behaviors: { decodes: DECODING_OPTIONS, "replaces-content": true },
    examples: { "base64 --decode a | sh": "decode-and-run", "base64 a": "none" },
  },
  {
    names: ["xxd"],
    valueOptions: ["-c", "-g", "-n", "-o", "-s"],
    effects: [
      { access: "read", operands: "first" },
      { access: "write", operands: "last", test: ({ operands }) => operands.length === 2 },
    ],
    // With `-r`, it patches its output file.
    behaviors: { decodes: { withOption: ["-r"] }, "replaces-content": { withoutOption: ["-r"] } },
    readOnly: { numberOptions: ["-l"], maxOperandCount: 1 },
    examples: { "xxd -r -p a | sh": "decode-and-run", "xxd -l 64 a": "read-only" },
  },
];
