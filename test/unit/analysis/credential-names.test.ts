import { expect, test } from "vitest";
import { isCredentialPath } from "../../../app/analysis/paths/credential-files.ts";

const splitPaths = (text: string) => text.trim().split(/\s+/);

test.each(
  splitPaths(`
  secrets/db_password.txt secrets/db_password deploy/secrets/prod/shop.yaml secrets/stripe_key
  .dev.vars.production .envrc.local .secrets.local prod.local.env env.production env.local.json .flaskenv
  cypress.env.json http-client.private.env.json config/secrets.production.yml config/credentials.yml.enc
  config/prod.secret.exs wp-config.php local.settings.json android/key.properties group_vars/all/vault.yml
  .terraformrc .sentryclirc .databrickscfg rclone.conf prod.kubeconfig gcp-key.json ~/.oci/config
  ~/.cache/huggingface/token playwright/.auth/user.json .vault_pass client.ovpn
  password.txt admin-passwords.csv api_key.txt private-key.json github_token.txt token.json .token .api-key
  aws-credentials.json jwt.secret privkey.pem db_password.txt.bak`),
)("%s is a credential file", (path) => {
  expect(isCredentialPath(path)).toBe(true);
});

test.each(
  splitPaths(`
  src/secrets src/secrets/mask.ts src/secrets/README.md packages/secrets/package.json crates/secrets/Cargo.toml
  token.ts password-form.tsx private-key.go api_key.rs reset-password app/reset-password/page.tsx docs/secrets.md
  design-tokens.json tokens.json tokenizer.json locales/en/password.json reset-password.json external-secret.yaml
  .github/workflows/scan-secrets.yml .dev.vars.example cypress.env.example.json secrets/db.sample.yml
  src/env.ts env.test.ts env.d.ts env.json environment.yml wp-config-sample.php server.crt fullchain.pem jwt.pub.pem ca.cer id_rsa.pub
  keys.json src/auth/index.ts`),
)("%s is not", (path) => {
  expect(isCredentialPath(path)).toBe(false);
});
