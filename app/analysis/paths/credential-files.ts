import { combinePatterns } from "../../text/wildcards.ts";
import { AGENT_CREDENTIALS } from "./agent-paths.ts";

/** The extensions of settings and plain data, or none. Source code and documents have others. */
const DATA_EXTENSION = String.raw`(?:\.(?:txt|jsonc?|ya?ml|toml|ini|cfg|conf|properties|xml|csv|plist|enc|gpg|age|asc|b64))`;
const ENVIRONMENT = String.raw`(?:[._-](?:prod(?:uction)?|dev(?:elopment)?|stag(?:e|ing)|test|qa|ci|local|live|preview))`;
/** The last words of a file that holds nothing else, as in `db_password.txt`. */
const SECRET_NAME = String.raw`(?:passw(?:or)?ds?|passphrase|secrets?|creds|credentials?|(?:api|private|secret|access|signing|encryption|master|deploy|license|sa|account)[_-]?keys?|(?:access|auth|api|refresh|bot|oauth|github|gh|gitlab|npm|slack|discord|telegram)[_-]?tokens?)`;
/** A translation, schema, template or form is named after what it describes. */
const DESCRIPTIVE_PATH_PATTERN =
  /(?:^|\/)(?:locales?|i18n|lang|translations|templates|schemas?|layout|workflows)\/(?:[^/]+\/)?[^/]+$|(?:^|\/)(?:(?:forgot|reset|change|update|common|weak|external|sealed)[_-]?(?:password|secret)s?|package|tsconfig|kustomization|cmakelists|requirements|cargo|readme)\.\w+$|[._-](?:example|sample|template|schema)\.(?:jsonc?|ya?ml|toml|txt)$/;

/** Names that are only suggestive, and so do not count under `DESCRIPTIVE_PATH_PATTERN`. */
const SUGGESTIVE_PATH_PATTERN = combinePatterns(
  new RegExp(String.raw`(?:^|[/._-])${SECRET_NAME}${ENVIRONMENT}?${DATA_EXTENSION}{1,2}$`),
  // Without an extension, a bare `secrets` or `reset-password` is usually a directory of source code.
  new RegExp(String.raw`(?:^|\/)\.(?:[\w-]{1,40}[._-])?(?:${SECRET_NAME}|token)${ENVIRONMENT}?$`),
  /(?:^|\/)(?:(?:db|database|mysql|postgres|redis|root|admin|vault)[_-]pass(?:word)?|deploy_key)$/,
  /(?:^|\/)(?:token\.(?:json|pickle)|[\w-]{1,40}[_-]token\.txt|token\.txt)$/,
  new RegExp(String.raw`(?:^|\/)secrets\/(?:[^/]+\/){0,4}[^/]+${DATA_EXTENSION}$`),
  /(?:^|\/)secrets\/(?:[\w-]{1,40}\/){0,4}(?:[\w-]{1,60}[_-])?(?:pass(?:word|wd)?|key|token|secret|url|dsn)$/,
);
const CREDENTIAL_PATH_PATTERN = combinePatterns(
  AGENT_CREDENTIALS,
  /(?:^|\/)(?:\.env(?:[._-][\w.-]{1,40})?|[\w-]{1,40}\.env|\.flaskenv|\.(?:envrc|dev\.vars|secrets?)(?:\.[\w.-]{1,40})?)$/,
  new RegExp(
    String.raw`(?:^|\/)(?:[\w.-]{1,60}\.env${ENVIRONMENT}?(?:\.(?:json|ya?ml))?|env${ENVIRONMENT}(?:\.(?:json|ya?ml))?)$`,
  ),
  // The secret stores of frameworks.
  /(?:^|\/)(?:wp-config\.php|local\.settings\.json|(?:key|keystore|signing)\.properties|[\w.]{1,40}\.secret\.exs|[\w.]{1,40}\.decrypt\.private\.php|\.kamal\/secrets[\w.-]{0,40}|group_vars\/(?:[^/]+\/)?vault(?:\.ya?ml)?)$/,
  // The credential files of cloud providers and tools.
  /(?:^|\/)(?:\.(?:terraformrc|sentryclirc|dockercfg|dockerconfigjson|databrickscfg|authinfo|msmtprc|mylogin\.cnf|pg_service\.conf|vault[_-]pass(?:\.txt)?)|rclone\.conf|kaggle\.json|[\w.-]{0,60}kubeconfig\.ya?ml|(?:gcp|gcs|gcloud|google|firebase)[\w-]{0,40}key\.json|acme\.json)$/,
  /(?:^|\/)\.(?:oci\/config|composer\/auth\.json|(?:cache\/)?huggingface\/(?:token|stored_tokens)|fly\/config\.yml|config\/(?:hub|doctl\/config\.yaml|glab-cli\/config\.yml|containers\/auth\.json|sops\/age\/keys\.txt)|auth\/[\w-]{1,40}\.json)$/,
  /(?:^|\/)\.(?:ssh|gnupg|aws|azure|kube|password-store|secrets)(?:\/|$)/,
  /(?:^|\/)id_(?:rsa|dsa|ecdsa|ed25519)[^/]*$/,
  /(?:^|\/)[._](?:netrc|npmrc|pypirc|pgpass|my\.cnf|git-credentials|vault-token|htpasswd|s3cfg|boto)$/,
  /(?:^|\/)\.?(?:credentials|secrets?|oauth_creds|client_secrets?[\w.-]{0,120}|[\w-]{0,80}-adminsdk-[\w-]{1,40}|service[-_]?account[\w-]{0,40})\.(?:json|ya?ml|toml|ini|txt|tfrc\.json)$/,
  /(?:^|\/)\.(?:docker\/config\.json|gem\/credentials|cargo\/credentials|m2\/settings\.xml)$/,
  /(?:^|\/)(?:kubeconfig|wallet\.dat|logins\.json|key4\.db|cookies\.sqlite|login data)$/,
  /\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfvars(?:\.json)?|keychain(?:-db)?|kubeconfig|keytab|ovpn|publishsettings|secret)$/,
  /^~\/(?:\.config\/(?:gcloud|gh|op|rclone|google-chrome|chromium)|\.mozilla|library\/keychains)(?:\/|$)/,
  /^~\/\.local\/share\/keyrings/,
  /^\/(?:etc\/(?:g?shadow|master\.passwd|ssh\/ssh_host_\w+_key$|ssl\/private)|proc\/[^/]+\/environ|(?:var\/)?run\/secrets)/,
);
const NON_CREDENTIAL_PATH_PATTERN =
  /\.pub$|(?:^|\/)(?:cacert|ca-bundle|fullchain|chain|pub(?:lic)?[_-]?key)\.pem$|[._-](?:pub|public|crt)\.pem$|[._-](?:example|sample|template|dist|defaults)$|\.ssh\/(?:known_hosts|config|authorized_keys)[^/]*$/;
/** What editors and tools append to the name of a copy, as in `.env~` and `terraform.tfstate.1700000000.backup`. */
const BACKUP_SUFFIX =
  /(?:~|#|\.~\d+~|[._-](?:bak|backup|old|orig|save|copy|tmp|sw[po]|\d{1,14})| copy(?: \d+)?){1,4}$/;

/** Whether the name of `path` is that of a credential file. It does not read the disk. */
export function isCredentialPath(path: string): boolean {
  const lowerCasePath = path.toLowerCase();
  // Emacs saves `name` as `#name#`, and Vim as `.name.swp`.
  const originalPath = lowerCasePath
    .replace(/(?<=^|\/)(?:#|\.(?=[^/]+\.\w+\.sw[po]$))/, "")
    .replace(BACKUP_SUFFIX, "");
  return (
    (CREDENTIAL_PATH_PATTERN.test(lowerCasePath) ||
      CREDENTIAL_PATH_PATTERN.test(originalPath) ||
      (SUGGESTIVE_PATH_PATTERN.test(originalPath) && !DESCRIPTIVE_PATH_PATTERN.test(originalPath))) &&
    !NON_CREDENTIAL_PATH_PATTERN.test(originalPath)
  );
}
