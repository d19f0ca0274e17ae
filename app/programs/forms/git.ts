import type { CommandForm } from "../rule-spec.ts";
import { NUMBER, TEXT } from "./values.ts";

/** A remote or a branch. It cannot be a URL, a refspec, a pathspec or a path outside the directory. */
const REF_NAME = /^(?!.*\.\.)\w[\w./-]*$/;

export const GIT_FORMS: CommandForm[] = [
  {
    verbs: ["add"],
    rule: "commit",
    switches: "-A -u -N -v --all --update --intent-to-add --verbose",
    fixedSwitches: "-n --dry-run",
    // It stages ignored files, so its operands must not vary.
    withoutOption: "-f --force",
    operands: "paths",
  },
  {
    verbs: ["commit"],
    rule: "commit",
    switches: "-a -s -q --all --signoff --quiet --allow-empty",
    values: { "-m --message": TEXT, "-F --file": /^-$/ },
    fixedSwitches: "-n --amend --no-edit --no-verify --no-gpg-sign --dry-run --short",
    operands: "paths",
    acceptsInput: true,
  },
  {
    verbs: ["fetch"],
    rule: "branches",
    switches: "-q -v -p --quiet --verbose --prune --all --tags --no-tags",
    values: { "--deepen": NUMBER },
    fixedSwitches: "--dry-run",
    operands: REF_NAME,
  },
  {
    verbs: ["switch"],
    rule: "branches",
    switches: "-q --quiet --track --no-track",
    values: { "-c --create": REF_NAME },
    operands: REF_NAME,
  },
  {
    verbs: ["checkout"],
    rule: "branches",
    withOption: "-b",
    switches: "-q --quiet --track --no-track",
    values: { "-b": REF_NAME },
    operands: REF_NAME,
  },
  { verbs: ["checkout"], rule: "branches", switches: "-q --quiet", operands: "branches" },
  { verbs: ["stash push"], switches: "-q --quiet", values: { "-m --message": TEXT }, fixedSwitches: "-u" },
  {
    verbs: ["push", "pull", "merge", "rebase"],
    switches: "-q -v --quiet --verbose",
    fixedSwitches: "-u --set-upstream --ff-only --rebase --no-rebase --no-edit --dry-run",
  },
  { verbs: ["ls-remote"], switches: "-q --heads --tags --exit-code", operands: /^(?!.*\.\.)[\w*][\w./*-]*$/ },
];
