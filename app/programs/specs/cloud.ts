import { GITHUB_FORMS } from "../forms/github.ts";
import { DESTRUCTIVE_VERB } from "../destructive-verbs.ts";
import type { ProgramSpec, RiskRule } from "../program-spec.ts";
import { createEnvironmentDownload } from "./environment-files.ts";
import { GITHUB_PROSE, GITLAB_PROSE } from "./prose.ts";
import { GITHUB_SPELLINGS } from "./spellings.ts";

const ACCOUNT_OPTIONS = ["--profile", "--region", "--endpoint-url", "--output", "--query", "--project"];
const DELETING_VERBS = ["delete", "destroy", "purge", "reset", "remove", "rm", "rb"];

/** These clients put the verb after any number of nouns, or after a colon as in `apps:destroy`. */
const DELETES_RESOURCE: RiskRule = {
  finding: "deletes-cloud-resource",
  arguments: [...DELETING_VERBS, ...DELETING_VERBS.map((verb) => `*:${verb}`)],
};
const DEPLOYS: RiskRule = { finding: "publishes", verbs: ["deploy", "deploy:*", "* deploy"] };
const AWS_DELETING_VERBS = [
  "delete",
  "terminate",
  "remove",
  "deregister",
  "stop",
  "purge",
  "revoke",
  "rm",
  "rb",
];
const FORGE_RISKS: RiskRule[] = [
  { finding: "destroys-infrastructure", verbs: ["repo delete"] },
  { finding: "deletes-cloud-resource", verbs: ["* delete", "* delete-*", "* archive"] },
  {
    finding: "publishes",
    verbs: ["release create", "release upload", "pr merge", "mr merge", "gist create"],
  },
];

export const listCloudPrograms = (): ProgramSpec[] => [
  {
    names: ["terraform", "tofu", "terragrunt"],
    syntax: "words",
    subcommands: [{ names: ["plan"] }],
    risks: [
      {
        finding: "destroys-infrastructure",
        arguments: ["destroy", "-destroy"],
        test: ({ operands }) => operands[0] !== "plan",
      },
      {
        finding: "changes-infrastructure",
        verbs: ["apply", "apply-all", "state rm", "state push", "force-unlock"],
      },
      { finding: "deletes-cloud-resource", verbs: ["workspace delete"] },
    ],
    examples: {
      "terraform apply -destroy": "destroys-data",
      "terraform -chdir=infra apply": "cloud",
      "terraform plan -destroy": "none",
    },
  },
  {
    names: ["pulumi"],
    valueOptions: ["-C", "-s", "--cwd", "--stack"],
    risks: [
      { finding: "destroys-infrastructure", verbs: ["destroy"] },
      { finding: "changes-infrastructure", verbs: ["up"] },
      { finding: "prints-credential", withOption: ["--show-secrets"] },
      DESTRUCTIVE_VERB,
    ],
    secrets: [{ label: "secret", verbs: ["config set * *"], withOption: ["--secret"], operandIndex: -1 }],
    examples: {
      "pulumi config set --secret db SECRET": "masked",
      "pulumi -C infra destroy": "destroys-data",
      "pulumi preview": "none",
    },
  },
  {
    names: ["cdk"],
    risks: [{ finding: "destroys-infrastructure", verbs: ["destroy"] }, DEPLOYS],
    examples: { "cdk destroy": "destroys-data", "cdk synth": "none" },
  },
  {
    names: ["serverless", "sst"],
    risks: [DEPLOYS, DELETES_RESOURCE],
    examples: { "serverless deploy": "publish", "serverless info": "none" },
  },
  {
    names: ["aws"],
    valueOptions: ACCOUNT_OPTIONS,
    behaviors: {
      deploys: {
        verbs: [
          "s3 cp",
          "s3 mv",
          "s3 sync",
          "* put-*",
          "* create-*",
          "* update-*",
          "* start-*",
          "* run-*",
          "* invoke",
          "* send-*",
        ],
      },
      "prints-response": true,
      downloads: { verbs: ["s3", "s3api"] },
    },
    risks: [
      {
        finding: "destroys-infrastructure",
        verbs: ["s3 rb", "s3 rm"],
        withOption: ["--force", "--recursive"],
        withoutOption: ["--dryrun"],
      },
      {
        finding: "destroys-infrastructure",
        verbs: [
          "rds delete-db-instance",
          "rds delete-db-cluster",
          "dynamodb delete-table",
          "eks delete-cluster",
          "cloudformation delete-stack",
        ],
      },
      {
        finding: "deletes-cloud-resource",
        verbs: AWS_DELETING_VERBS.flatMap((verb) => [`* ${verb}`, `* ${verb}-*`]),
        withoutOption: ["--dry-run", "--dryrun"],
      },
      { finding: "deletes-cloud-resource", verbs: ["s3 sync"], withOption: ["--delete"] },
      {
        finding: "prints-credential",
        verbs: [
          "secretsmanager get-secret-value",
          "configure export-credentials",
          "secretsmanager batch-get-secret-value",
          "configure get *secret*",
          "configure get *token",
          "ecr get-login-password",
          "sts get-session-token",
          "iam create-access-key",
        ],
      },
      { finding: "prints-credential", verbs: ["ssm get-parameter*"], withOption: ["--with-decryption"] },
    ],
    secrets: [
      { label: "secret", options: ["--secret-string", "--secret-binary"] },
      { label: "secret", options: ["--value"], arguments: ["SecureString", "--type=SecureString"] },
    ],
    examples: {
      "aws secretsmanager put-secret-value --secret-id db --secret-string SECRET": "masked",
      "aws s3 rm s3://shop --recursive": "destroys-data",
      "aws --profile live ec2 terminate-instances": "cloud",
      "aws s3 ls": "none",
    },
  },
  {
    names: ["gcloud"],
    credentialDomains: ["googleapis.com"],
    valueOptions: ACCOUNT_OPTIONS,
    behaviors: {
      deploys: {
        verbs: [
          "storage cp",
          "storage mv",
          "storage rsync",
          "* submit",
          "* create",
          "* update",
          "* * create",
          "* * update",
        ],
      },
      "prints-response": true,
    },
    subcommands: [
      {
        names: ["compute"],
        subcommands: [
          {
            names: ["ssh"],
            wraps: { operands: "data", scriptOptions: ["--command"], contactsRemoteHost: true },
          },
        ],
      },
    ],
    risks: [
      {
        finding: "destroys-infrastructure",
        verbs: ["projects delete", "sql instances delete", "container clusters delete"],
      },
      DELETES_RESOURCE,
      DEPLOYS,
      { finding: "prints-credential", verbs: ["auth print-*-token", "secrets versions access"] },
    ],
    examples: {
      "gcloud projects delete shop": "destroys-data",
      "gcloud compute ssh web --command reboot": "shutdown",
      "gcloud projects list": "none",
    },
  },
  {
    names: ["az"],
    valueOptions: ACCOUNT_OPTIONS,
    behaviors: {
      deploys: {
        verbs: ["* up", "* create", "* update", "* * create", "* * update", "* * sync", "acr build"],
      },
      "prints-response": true,
    },
    risks: [
      { finding: "destroys-infrastructure", verbs: ["group delete"] },
      DELETES_RESOURCE,
      {
        finding: "prints-credential",
        verbs: [
          "account get-access-token",
          "keyvault secret show",
          "storage account keys list",
          "acr credential show",
        ],
      },
    ],
    secrets: [
      { label: "password", options: ["-p"], arguments: ["login"] },
      { label: "secret", options: ["--value"], verbs: ["keyvault secret set"] },
    ],
    examples: {
      "az login -u me -p SECRET": "masked",
      "az keyvault secret set --name db --value SECRET": "masked",
      "az group delete -n shop": "destroys-data",
      "az vm list": "none",
    },
  },
  {
    names: ["gsutil"],
    behaviors: { deploys: { verbs: ["cp", "mv", "rsync"] }, downloads: { verbs: ["cat"] } },
    risks: [DELETES_RESOURCE],
    examples: {
      "gsutil cat gs://a/b | sh": "download-and-run",
      "gsutil rm gs://a/b": "cloud",
      "gsutil ls": "none",
    },
  },
  {
    names: [
      "doctl",
      "eksctl",
      "hcloud",
      "linode-cli",
      "vultr-cli",
      "scw",
      "civo",
      "openstack",
      "oci",
      "ibmcloud",
    ],
    risks: [DELETES_RESOURCE],
    examples: { "doctl compute droplet delete web": "cloud", "doctl compute droplet list": "none" },
  },
  {
    names: ["fly", "flyctl"],
    subcommands: [
      {
        names: ["ssh"],
        subcommands: [
          {
            names: ["console"],
            wraps: { operands: "data", scriptOptions: ["-C", "--command"], contactsRemoteHost: true },
          },
        ],
      },
    ],
    risks: [DELETES_RESOURCE, DEPLOYS],
    examples: { "fly deploy": "publish", "fly ssh console -C reboot": "shutdown", "fly status": "none" },
  },
  {
    names: ["heroku"],
    subcommands: [
      createEnvironmentDownload("config:pull", {
        options: ["-f", "--file"],
        defaultPath: ".env",
        withOption: ["-o", "--overwrite"],
      }),
      {
        names: ["run"],
        valueOptions: ["-a", "-r", "-e", "--app", "--remote", "--env"],
        behaviors: { "runs-in-other-file-system": true },
        wraps: { operands: "script" },
      },
    ],
    risks: [
      DELETES_RESOURCE,
      { finding: "prints-credential", verbs: ["auth:token", "config", "pg:credentials:url"] },
    ],
    examples: {
      "heroku apps:destroy": "cloud",
      "heroku run -a shop rails db:drop": "database",
      "heroku logs": "none",
    },
  },
  {
    names: ["vercel"],
    behaviors: { deploys: { test: ({ operands: [verb = "."] }) => /^(?:\.|redeploy|alias)|\//.test(verb) } },
    aliases: ["vc"],
    valueOptions: ["-S", "-t", "--scope", "--token", "--cwd"],
    subcommands: [
      {
        names: ["env"],
        subcommands: [
          createEnvironmentDownload("pull", { operands: "first", defaultPath: ".env.local" }, [
            "--environment",
            "--git-branch",
          ]),
        ],
      },
    ],
    risks: [DELETES_RESOURCE, { finding: "publishes", withOption: ["--prod"] }],
    examples: { "vercel --prod": "publish", "vercel env pull": "credentials", "vercel ls": "none" },
  },
  {
    names: ["netlify", "wrangler", "firebase"],
    behaviors: { "queries-database": { verbs: ["d1 execute"] } },
    risks: [DELETES_RESOURCE, DEPLOYS],
    examples: { "wrangler pages deploy": "publish", "wrangler dev": "none" },
  },
  {
    names: ["gh-pages", "surge", "ansible-playbook", "chromatic", "codecov", "coveralls", "np"],
    behaviors: { deploys: true },
    risks: [DESTRUCTIVE_VERB],
    examples: { "gh-pages -d dist": "none", "surge teardown shop.example": "destructive-verb" },
  },
  {
    names: ["gh"],
    spellings: GITHUB_SPELLINGS,
    credentialDomains: ["github.com"],
    subcommands: [{ names: ["secret"], secrets: [{ label: "secret", options: ["-b", "--body"] }] }],
    valueOptions: ["-R", "--repo"],
    prose: GITHUB_PROSE,
    behaviors: {
      deploys: { verbs: ["* create", "* edit", "* comment", "* close", "* review", "* set", "workflow run"] },
      uploads: {
        verbs: ["api"],
        withOption: ["-X", "-f", "-F", "--method", "--field", "--raw-field", "--input"],
      },
      "prints-response": true,
      downloads: { verbs: ["api", "gist"] },
    },
    risks: [
      ...FORGE_RISKS,
      { finding: "deletes-cloud-resource", arguments: ["DELETE", "-XDELETE", "--method=DELETE"] },
      { finding: "publishes", verbs: ["repo edit", "repo create"], withOption: ["--visibility", "--public"] },
      { finding: "prints-credential", verbs: ["auth token"] },
      { finding: "prints-credential", verbs: ["auth status"], withOption: ["-t", "--show-token"] },
    ],
    rules: { forms: GITHUB_FORMS, ignoresDirectory: true },
    examples: {
      "gh repo delete acme/shop": "destroys-data",
      "gh -R acme/shop pr merge 1": "publish",
      "gh secret set DEPLOY --body SECRET": "masked",
      "gh pr view 1": "none",
      "gh pr create --draft --title 'PROSE'": "prose",
      "gh -R acme/shop issue comment 1 -b 'PROSE'": "prose",
      "gh pr review 1 --approve --body='PROSE'": "prose",
      "gh issue close 1 --comment 'PROSE'": "prose",
      "gh release create v1 --notes 'PROSE'": "prose",
      "gh repo edit --description 'PROSE'": "prose",
    },
  },
  {
    names: ["glab"],
    valueOptions: ["-R", "--repo"],
    prose: GITLAB_PROSE,
    risks: FORGE_RISKS,
    examples: {
      "glab mr merge 1": "publish",
      "glab mr list": "none",
      "glab mr create -t 'PROSE'": "prose",
      "glab mr note 1 -m 'PROSE'": "prose",
    },
  },
];
