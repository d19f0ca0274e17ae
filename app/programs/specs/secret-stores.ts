import { DESTRUCTIVE_VERB } from "../destructive-verbs.ts";
import type { ProgramSpec } from "../program-spec.ts";
import { createEnvironmentDownload } from "./environment-files.ts";

/** Clients of password managers and secret stores. */
export const listSecretStores = (): ProgramSpec[] => [
  {
    names: ["pass", "gopass", "bw", "lpass"],
    risks: [
      {
        finding: "prints-credential",
        verbs: ["show", "get", "export", "list items"],
        withoutOption: ["-c", "--clip"],
      },
      { finding: "destructive-verb", verbs: ["rm", "delete"] },
    ],
    secrets: [
      {
        label: "password",
        verbs: ["unlock *", "login * *"],
        withoutOption: ["--passwordenv", "--passwordfile", "--method"],
        operandIndex: -1,
        trigger: /\b(?:unlock|login) /,
      },
      { label: "secret", verbs: ["insert"], input: true, trigger: /\binsert / },
    ],
    examples: { "bw unlock SECRET": "masked", "pass show shop/db": "credentials", "pass ls": "none" },
  },
  {
    names: ["infisical"],
    subcommands: [
      {
        names: ["run"],
        valueOptions: ["--env", "--path"],
        wraps: { operands: "command", keepsPatternRules: true },
      },
      createEnvironmentDownload("export", { options: ["-o", "--output-file"] }),
    ],
    risks: [{ finding: "prints-credential", verbs: ["secrets get", "export"] }, DESTRUCTIVE_VERB],
    examples: { "infisical secrets get DB": "credentials", "infisical run -- npm test": "none" },
  },
  {
    names: ["sops", "ansible-vault"],
    risks: [
      { finding: "prints-credential", withOption: ["-d", "--decrypt"] },
      { finding: "prints-credential", verbs: ["decrypt", "view"] },
    ],
    examples: { "sops -d a.enc.yaml": "credentials", "sops --version": "none" },
  },
];
