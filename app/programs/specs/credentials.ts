import { OTHER_TOOL_FORMS } from "../forms/build-tools.ts";
import { DESTRUCTIVE_VERB } from "../destructive-verbs.ts";
import type { ProgramSpec } from "../program-spec.ts";
import { createEnvironmentDownload } from "./environment-files.ts";
import { createMigrationRisks } from "./migrations.ts";
import { GENERATOR_FORCES_OVERWRITE } from "./scaffolding.ts";
import { DECODING_OPTIONS, NOT_IN_PLACE } from "./shared.ts";

export const listCredentialPrograms = (): ProgramSpec[] => [
  {
    names: ["gpg"],
    acceptsAbbreviations: true,
    valueOptions: ["-r", "--recipient", "--passphrase"],
    effects: [
      { access: "read", operands: "all" },
      { access: "write", options: ["-o", "--output"] },
    ],
    // Without `--yes`, it asks before it replaces a file.
    behaviors: { decodes: DECODING_OPTIONS, "replaces-content": { withOption: ["--yes"] } },
    risks: [{ finding: "prints-credential", arguments: ["--export-secret*"] }],
    examples: { "gpg --export-secret-keys": "credentials", "gpg --list-keys": "none" },
  },
  {
    names: ["openssl"],
    syntax: "words",
    valueOptions: ["-subj", "-salt"],
    effects: [
      { access: "read", options: ["-in"] },
      { access: "write", options: ["-out", "-keyout"] },
      { access: "contact", options: ["-connect"] },
    ],
    behaviors: {
      decodes: { withOption: ["-d"] },
      "opens-socket": { verbs: ["s_client"] },
      "replaces-content": NOT_IN_PLACE,
    },
    secrets: [
      { label: "password", options: ["-k"] },
      {
        label: "password",
        verbs: ["passwd *"],
        withoutOption: ["-stdin", "-in"],
        operandIndex: -1,
        trigger: /passwd/,
      },
      {
        label: "password",
        options: ["-pass", "-passin", "-passout", "-password"],
        separator: "pass:",
      },
    ],
    examples: {
      "openssl rsa -passin pass:SECRET": "masked",
      "openssl enc -d -in a | sh": "decode-and-run",
      "openssl rand -hex 16": "none",
    },
  },
  {
    names: ["ssh-keygen"],
    valueOptions: ["-b", "-C", "-t"],
    effects: [{ access: "write", options: ["-f"], withoutOption: ["-l", "-y", "-F"] }],
    secrets: [{ label: "password", options: ["-N", "-P"] }],
    examples: {
      "ssh-keygen -N SECRET -f a": "masked",
      "ssh-keygen -f ~/.ssh/id_ed25519": "credentials",
      "ssh-keygen -l -f key.pub": "none",
    },
  },
  {
    names: ["ssh-add"],
    valueOptions: ["-t"],
    otherArguments: "names",
    examples: { "ssh-add ~/.ssh/id_ed25519": "none" },
  },
  {
    names: ["security"],
    subcommands: [
      {
        names: ["add-generic-password", "add-internet-password"],
        secrets: [{ label: "password", options: ["-w"] }],
      },
      { names: ["create-keychain", "unlock-keychain"], secrets: [{ label: "password", options: ["-p"] }] },
    ],
    risks: [
      {
        finding: "prints-credential",
        verbs: ["find-generic-password", "find-internet-password", "dump-keychain", "export"],
      },
    ],
    examples: {
      "security find-generic-password -s shop -w": "credentials",
      "security add-generic-password -s shop -w SECRET": "masked",
      "security list-keychains": "none",
    },
  },
  {
    names: ["secret-tool"],
    risks: [{ finding: "prints-credential", verbs: ["lookup"] }],
    secrets: [{ label: "secret", verbs: ["store"], input: true }],
    examples: {
      "echo SECRET | secret-tool store service shop": "masked",
      "secret-tool lookup service shop": "credentials",
      "secret-tool lock": "none",
    },
  },
  {
    names: ["vault"],
    aliases: ["bao"],
    syntax: "words",
    valueOptions: ["-address", "-method", "-path", "-namespace", "-format", "-field", "-mount"],
    secrets: [
      {
        label: "secret",
        verbs: ["login *", "operator unseal *", "unwrap *", "token lookup *", "token renew *"],
        withoutOption: ["-accessor"],
        // `-` is standard input, and `name=value` a parameter of the login method.
        test: ({ operands }) => !/^-$|^[a-z_]+=[^=]/.test(operands.at(-1)!),
        operandIndex: -1,
      },
    ],
    behaviors: { "prints-response": true },
    risks: [{ finding: "prints-credential", verbs: ["kv get", "read", "print token"] }, DESTRUCTIVE_VERB],
    examples: {
      "vault kv get secret/shop": "credentials",
      "vault kv metadata delete secret/shop": "destructive-verb",
      "vault login SECRET": "masked",
      "vault status": "none",
    },
  },
  {
    names: ["op", "doppler"],
    subcommands: [
      {
        names: ["run"],
        valueOptions: ["--env-file", "-p", "-c"],
        wraps: { operands: "command", scriptOptions: ["--command"] },
      },
      createEnvironmentDownload("inject", { options: ["-o", "--out-file"] }, ["-i", "--in-file"]),
      {
        names: ["secrets"],
        subcommands: [
          createEnvironmentDownload("download", { operands: "first" }, [
            "-p",
            "-c",
            "--project",
            "--config",
            "--format",
          ]),
        ],
      },
    ],
    risks: [
      { finding: "prints-credential", verbs: ["read", "secrets get", "secrets download"] },
      { finding: "prints-credential", verbs: ["item get"], withOption: ["--reveal"] },
      DESTRUCTIVE_VERB,
    ],
    examples: { "op run -- dropdb shop": "destroys-data", "op read op://shop/db/password": "credentials" },
  },
  {
    names: ["keytool", "jarsigner"],
    syntax: "words",
    secrets: [
      {
        label: "password",
        options: ["-storepass", "-keypass", "-srcstorepass", "-deststorepass", "-srckeypass", "-destkeypass"],
      },
    ],
    examples: { "keytool -list -storepass SECRET": "masked" },
  },
  {
    names: ["htpasswd"],
    secrets: [{ label: "password", withOption: ["-b"], operandIndex: -1 }],
    examples: { "htpasswd -cb users.txt ann SECRET": "masked" },
  },
  {
    names: ["ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldappasswd", "ldapwhoami"],
    secrets: [{ label: "password", options: ["-w"] }],
    examples: { "ldapsearch -x -w SECRET": "masked" },
  },
  {
    names: ["smbclient"],
    secrets: [{ label: "password", options: ["-U", "--user"], separator: "%" }],
    examples: { "smbclient //nas/a -U ann%SECRET": "masked" },
  },
  {
    names: ["dotnet"],
    subcommands: [
      {
        names: ["user-secrets"],
        valueOptions: ["-p", "--project", "--id"],
        secrets: [{ label: "secret", verbs: ["set"], operandIndex: 2 }],
      },
      {
        names: ["nuget"],
        secrets: [
          { label: "secret", options: ["-k"] },
          { label: "password", options: ["-p"] },
        ],
      },
    ],
    risks: [
      ...createMigrationRisks(["ef database drop", "ef database update 0"]),
      { finding: "prints-credential", verbs: ["user-secrets list"] },
      GENERATOR_FORCES_OVERWRITE,
    ],
    rules: { forms: OTHER_TOOL_FORMS },
    examples: { "dotnet user-secrets set Db:Main SECRET": "masked", "dotnet ef database drop": "database" },
  },
  {
    names: ["aws-vault"],
    subcommands: [{ names: ["exec"], wraps: { operands: "command", skippedOperandCount: 1 } }],
    examples: { "aws-vault exec live -- terraform destroy": "destroys-data" },
  },
];
