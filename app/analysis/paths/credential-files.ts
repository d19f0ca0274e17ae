import { combinePatterns } from "../../text/wildcards.ts";
import { AGENT_CREDENTIALS } from "./agent-paths.ts";

const CREDENTIAL_PATH_PATTERN = combinePatterns(
  AGENT_CREDENTIALS,
  /(?:^|\/)(?:\.env(?:[._-][\w.-]{1,40})?|[\w-]{1,40}\.env|\.envrc|\.dev\.vars)$/,
  /(?:^|\/)\.(?:ssh|gnupg|aws|azure|kube|password-store|secrets)(?:\/|$)/,
  /(?:^|\/)id_(?:rsa|dsa|ecdsa|ed25519)[^/]*$/,
  /(?:^|\/)[._](?:netrc|npmrc|pypirc|pgpass|my\.cnf|git-credentials|vault-token|htpasswd|s3cfg|boto)$/,
  /(?:^|\/)\.?(?:credentials|secrets?|oauth_creds|client_secrets?[\w.-]{0,120}|[\w-]{0,80}-adminsdk-[\w-]{1,40}|service[-_]?account[\w-]{0,40})\.(?:json|ya?ml|toml|ini|txt|tfrc\.json)$/,
  /(?:^|\/)\.(?:docker\/config\.json|gem\/credentials|cargo\/credentials|m2\/settings\.xml)$/,
  /(?:^|\/)(?:kubeconfig|wallet\.dat|logins\.json|key4\.db|cookies\.sqlite|login data)$/,
  /\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfvars(?:\.json)?|keychain(?:-db)?)$/,
  /^~\/(?:\.config\/(?:gcloud|gh|op|rclone|google-chrome|chromium)|\.mozilla|library\/keychains)(?:\/|$)/,
  /^~\/\.local\/share\/keyrings/,
  /^\/(?:etc\/(?:g?shadow|master\.passwd|ssh\/ssh_host_\w+_key$|ssl\/private)|proc\/[^/]+\/environ|(?:var\/)?run\/secrets)/,
);
const NON_CREDENTIAL_PATH_PATTERN =
  /\.pub$|[._-](?:example|sample|template|dist|defaults)$|\.ssh\/(?:known_hosts|config|authorized_keys)[^/]*$/;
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
    (CREDENTIAL_PATH_PATTERN.test(lowerCasePath) || CREDENTIAL_PATH_PATTERN.test(originalPath)) &&
    !NON_CREDENTIAL_PATH_PATTERN.test(originalPath)
  );
}
