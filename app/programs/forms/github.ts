import type { CommandForm, ValueTest } from "../rule-spec.ts";
import { BODY_FIELD, NUMBER, TEXT } from "./values.ts";

/** With a third segment, the first would be a host. */
const REPOSITORY = /^[\w-]+\/[\w.-]+$/;
/** A jq program can read the environment, which holds the token. */
const JQ_PROGRAM = /^(?![^]*(?:\benv\b|\$ENV|\$__|\bimport\b|\binclude\b))/;
/** A number, a branch, a tag, a workflow, a repository, or a URL on github.com. */
const SELECTOR = /^(?!.*\.\.)(?:https:\/\/github\.com\/|#)?\w[\w./#-]*$/;
const API_ENDPOINT_PATTERN =
  /^\/?(?:repos\/[\w{][\w./{}-]*|search\/\w+|(?:users|orgs)\/[\w-]+(?:\/(?:repos|members|teams))?|user|rate_limit)(?:\?[^#\s]*)?$/;
/** Endpoints whose response may hold a credential. */
const SENSITIVE_ENDPOINT_PATTERN =
  /\/(?:secrets?|variables|keys|hooks|[\w-]*tokens?|secret-scanning|blobs|tarball|zipball)(?:$|[/?])|\/\.\.|\/contents\/(?:.*\/)?(?:\.(?!github\/)|[^/]*(?:secret|credential|tfstate|tfvars|id_|\.(?:env|pem|key|p12|pfx)))/i;
const READABLE_ENDPOINT: ValueTest = {
  test: (text) => API_ENDPOINT_PATTERN.test(text) && !SENSITIVE_ENDPOINT_PATTERN.test(text),
};

const READER: CommandForm = {
  rule: "github",
  globalOptions: { values: { "-R --repo": REPOSITORY } },
  switches:
    "--comments --name-only --patch --log --log-failed --watch --required --fail-fast --exit-status --verbose --draft " +
    "--merged --watch=false",
  values: {
    "-q --jq": JQ_PROGRAM,
    "-L --limit --job --attempt --interval": NUMBER,
    ["--json --state --author --assignee --label --search --base --head --branch --workflow --status --event " +
    "--commit --user --owner --sort --order --color --milestone --language"]: TEXT,
  },
};
const API_OPTIONS: CommandForm["values"] = {
  "-q --jq": JQ_PROGRAM,
  "-H --header": /^(?:Accept|X-GitHub-Api-Version): ?[\w./+-]+$/i,
};
const BODY_OPTIONS: CommandForm["values"] = { "-b --body": TEXT, "-F --body-file": /^-$/ };

export const GITHUB_FORMS: CommandForm[] = [
  {
    ...READER,
    verbs: [
      ...["view", "list", "diff", "checks", "status"].map((verb) => `pr ${verb}`),
      ...["issue", "run", "release", "workflow"].flatMap((noun) => [`${noun} view`, `${noun} list`]),
      "issue status",
      "run watch",
      "label list",
    ],
    operands: SELECTOR,
  },
  { ...READER, verbs: ["repo view"], operands: REPOSITORY },
  { ...READER, verbs: ["search issues", "search prs", "search repos", "search commits"], operands: TEXT },
  {
    verbs: ["api"],
    rule: "github",
    // A field makes the request a POST.
    withoutOption: "-f -F --field --raw-field --input",
    switches: "-i --paginate --slurp --include --silent",
    values: { ...API_OPTIONS, "-X --method": /^GET$/ },
    operands: READABLE_ENDPOINT,
  },
  {
    verbs: ["api"],
    withOption: "-f --raw-field",
    values: { ...API_OPTIONS, "-f --raw-field": BODY_FIELD, "-X --method": /^POST$/ },
    requiredOperands: /^\/?repos\/[\w-]+\/[\w.-]+\/(?:pulls|issues)\/\d+\/comments(?:\/\d+\/replies)?$/,
    variesNumbers: true,
  },
  { verbs: ["pr comment", "issue comment"], values: BODY_OPTIONS, variesNumbers: true, acceptsInput: true },
  {
    verbs: ["pr create", "issue create", "pr edit", "issue edit"],
    values: { ...BODY_OPTIONS, "-t --title": TEXT },
    fixedSwitches: "-d --draft --fill --dry-run",
    acceptsInput: true,
  },
];
