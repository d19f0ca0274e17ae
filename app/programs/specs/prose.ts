// The messages, titles and descriptions that version control and forge commands take.
import type { ProseArguments } from "../program-spec.ts";

function combineVerbs(nouns: string[], verbs: string[]): string[] {
  return nouns.flatMap((noun) => verbs.map((verb) => `${noun} ${verb}`));
}

const GIT_MESSAGE = { options: ["-m", "--message"], fileOptions: ["-F", "--file"] };

export const GIT_PROSE: ProseArguments[] = [
  {
    ...GIT_MESSAGE,
    verbs: ["commit"],
    options: [...GIT_MESSAGE.options, "-am"],
    switches: (
      "-a -s -q -n -v -e --all --amend --signoff --quiet --verbose --edit --no-edit --no-verify --allow-empty " +
      "--gpg-sign --no-gpg-sign"
    ).split(" "),
  },
  { ...GIT_MESSAGE, verbs: ["tag"], switches: ["-a", "-s", "-f", "--annotate", "--sign", "--force"] },
  {
    ...GIT_MESSAGE,
    verbs: ["merge"],
    switches: ["-q", "--ff", "--no-ff", "--squash", "--no-edit", "--no-verify", "--signoff"],
  },
  { ...GIT_MESSAGE, verbs: ["notes add", "notes append"], switches: ["-f", "--force"] },
  {
    verbs: ["stash"],
    options: GIT_MESSAGE.options,
    switches: ["-u", "-a", "-k", "-q", "--include-untracked", "--all", "--keep-index", "--staged"],
  },
];

export const GITHUB_PROSE: ProseArguments[] = [
  {
    verbs: combineVerbs(["pr", "issue"], ["create", "edit", "comment"]),
    options: ["-t", "--title", "-b", "--body"],
    fileOptions: ["-F", "--body-file"],
    switches: ["-d", "--draft", "-f", "--fill", "-w", "--web", "--edit-last", "--dry-run"],
  },
  {
    verbs: ["pr review", "pr merge"],
    options: ["-t", "--subject", "-b", "--body"],
    fileOptions: ["-F", "--body-file"],
    switches: (
      "-a -c -r -s -m -d --approve --comment --request-changes --squash --merge --rebase --auto --admin " +
      "--delete-branch"
    ).split(" "),
  },
  {
    verbs: combineVerbs(["pr", "issue"], ["close", "reopen"]),
    options: ["-c", "--comment"],
    switches: ["-d", "--delete-branch"],
  },
  {
    verbs: ["release create", "release edit"],
    options: ["-t", "--title", "-n", "--notes"],
    fileOptions: ["-F", "--notes-file"],
    switches: ["-d", "--draft", "-p", "--prerelease", "--latest", "--generate-notes", "--verify-tag"],
  },
  {
    verbs: ["repo create", "repo edit"],
    options: ["-d", "--description"],
    switches: ["--public", "--private"],
  },
];

export const GITLAB_PROSE: ProseArguments[] = [
  {
    verbs: combineVerbs(["mr", "issue"], ["create", "update"]),
    options: ["-t", "--title", "-d", "--description"],
    switches: ["--draft", "-f", "--fill", "-y", "--yes"],
  },
  { verbs: ["mr note", "issue note"], options: ["-m", "--message"] },
];
