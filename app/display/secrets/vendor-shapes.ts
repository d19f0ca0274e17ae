export interface VendorShape {
  label: string;
  /** A regular expression for the start of the token. */
  prefix: string;
  /** The character class of the rest. By default it is `URL_SAFE`. */
  body?: string;
  /** The minimum length of the rest. */
  minLength: number;
  /** The prefix is a host and path, which stay readable. */
  keepsPrefix?: true;
}

export const URL_SAFE = String.raw`[\w-]`;
const ALPHANUMERIC = "[A-Za-z0-9]";
const UPPER_CASE = "[A-Z0-9]";
const HEXADECIMAL = "[A-Fa-f0-9]";
const BASE64 = String.raw`[\w+/=-]`;
/** A token of several parts. A full stop at its end belongs to the sentence. */
const DOTTED = String.raw`(?:[\w=-]|\.+(?=[\w=-]))`;

function defineShape(label: string, prefix: RegExp, minLength: number, body?: string): VendorShape {
  return { label, prefix: prefix.source, minLength, body };
}

/** Tokens that their vendors mark with a documented prefix or infix. The first matching prefix applies. */
export const VENDOR_SHAPES: readonly VendorShape[] = [
  // Source hosting and CI
  defineShape("github token", /gh[pousr]_|github_pat_/, 20, String.raw`\w`),
  defineShape("gitlab token", /gl(?:pat|dt|rt|rtr|ptt|cbt|ffct|ft|imt|agent|oas|soat|wt)-/, 20, DOTTED),
  defineShape("gitlab token", /GR1348941/, 20),
  defineShape("sourcegraph token", /sgp_/, 40, String.raw`\w`),
  defineShape("harness key", /[ps]at\.[\w-]{22}\./, 40, DOTTED),
  defineShape("octopus key", /API-/, 26, UPPER_CASE),
  defineShape("infracost key", /ico-/, 32, ALPHANUMERIC),
  // Model providers
  defineShape("anthropic key", /sk-ant-/, 20),
  defineShape("openai key", /sk-(?:proj-|svcacct-|admin-|(?=[\w-]{0,200}?[A-Za-z\d]{20}))/, 20),
  defineShape("hugging face token", /hf_|api_org_/, 30, ALPHANUMERIC),
  defineShape("api key", /gsk_|xai-|pplx-|r8_/, 30, ALPHANUMERIC),
  defineShape("bedrock key", /ABSK/, 60, BASE64),
  defineShape("bedrock key", /bedrock-api-key-/, 28, BASE64),
  // Package registries
  defineShape("npm token", /npm_/, 30, ALPHANUMERIC),
  defineShape("pypi token", /pypi-Ag/, 30),
  defineShape("rubygems key", /rubygems_/, 48, HEXADECIMAL),
  defineShape("clojars token", /(?:CLOJARS|[Cc][Ll][Oo][Jj][Aa][Rr][Ss])_/, 60, ALPHANUMERIC),
  defineShape("docker token", /dckr_[po]at_/, 20),
  defineShape("artifactory token", /AKCp|cmVmd/, 56, ALPHANUMERIC),
  // Cloud platforms
  defineShape("aws key", /AKIA|ASIA|ABIA|ACCA|A3T[A-Z\d]/, 16, UPPER_CASE),
  defineShape("google key", /AIza|GOCSPX-|ya29\./, 24),
  defineShape("azure secret", /[\w~.]{3}\dQ~/, 31, String.raw`[\w~.-]`),
  defineShape("alibaba key", /LTAI/, 16, ALPHANUMERIC),
  defineShape("cloudflare key", /v1\.0-[\da-f]{24}-/, 100, HEXADECIMAL),
  defineShape("digitalocean token", /[Dd][Oo][OPRopr]_[Vv]1_/, 30, ALPHANUMERIC),
  defineShape("fly token", /fo1_|fm1[ar]_|fm2_/, 40, BASE64),
  defineShape("heroku key", /HRKU-/, 32),
  defineShape("netlify token", /nfp_/, 30, ALPHANUMERIC),
  defineShape("scalingo token", /tk-us-/, 40),
  defineShape("openshift token", /sha256~/, 43),
  defineShape("terraform token", /[A-Za-z\d]{14}\.atlasv1\./, 50, DOTTED),
  defineShape("pulumi token", /pul-/, 40, HEXADECIMAL),
  defineShape("settlemint token", /sm_[aps]at_/, 16, ALPHANUMERIC),
  // Databases and data platforms
  defineShape("planetscale token", /pscale_(?:tkn|oauth|pw)_/, 28, DOTTED),
  defineShape("supabase token", /sbp_|sb_secret_/, 30),
  defineShape("databricks token", /dapi(?=[A-Za-z\d]{30})/, 30),
  defineShape("clickhouse key", /4b1d(?=[\dA-Fa-f]{0,37}[G-Zg-z])/, 38, ALPHANUMERIC),
  defineShape("airtable token", /pat[A-Za-z\d]{14}\./, 64, HEXADECIMAL),
  defineShape("prefect key", /pn[ub]_/, 36, ALPHANUMERIC),
  defineShape("maxmind key", /[A-Za-z\d]{6}_[A-Za-z\d]{29}_mmk/, 0, ALPHANUMERIC),
  // Secret stores and identity
  defineShape("vault token", /hv[sbr]\./, 24),
  defineShape(
    "vault token",
    /s\.(?=[A-Za-z\d]{24}(?![\w(]))(?=[a-z]{0,23}[A-Z\d]\w*?[A-Z\d]{2})/,
    24,
    ALPHANUMERIC,
  ),
  defineShape("age key", /AGE-SECRET-KEY-1/, 40, UPPER_CASE),
  defineShape("1password key", /A3-[A-Z\d]{6}-/, 28, "[A-Z0-9-]"),
  defineShape("1password token", /ops_eyJ/, 40, BASE64),
  defineShape("doppler token", /dp\.(?:pt|st|sa|ct|scim|audit)\./, 40, DOTTED),
  defineShape(
    "authress key",
    /(?:sc|ext|scauth|authress)_\w{5,30}\.\w{4,6}\.acc[_-][\w-]{10,32}\./,
    30,
    BASE64,
  ),
  defineShape("intra42 secret", /s-s4t2(?:ud|af)-/, 64, HEXADECIMAL),
  defineShape("adobe secret", /p8e-/, 32),
  // Monitoring
  defineShape("grafana token", /gl(?:c|sa)_|eyJrIjoi/, 32, BASE64),
  defineShape("sentry token", /sntry[sua]_/, 40, BASE64),
  defineShape("dynatrace token", /dt0[a-z]\d\d\./, 60, DOTTED),
  // Payments and commerce
  defineShape("stripe key", /[sr]k_(?:live|test|prod)_|whsec_/, 10, String.raw`\w`),
  defineShape("square token", /sq0(?:atp|csp)-|EAAA/, 22),
  defineShape("shopify token", /shp(?:at|ca|pa|ss)_/, 30, ALPHANUMERIC),
  defineShape("flutterwave key", /FLW(?:SEC|PUB)K(?:_TEST)?-/, 12),
  defineShape("duffel token", /duffel_(?:live|test)_/, 40, DOTTED),
  defineShape("easypost key", /EZ[AT]K/, 50, ALPHANUMERIC),
  defineShape("shippo token", /shippo_(?:live|test)_/, 40, HEXADECIMAL),
  // Messaging and collaboration
  defineShape("slack token", /xoxe\.xox[bp]-|xox[abeoprs]-|xapp-/, 8),
  defineShape("sendgrid key", /SG\./, 38, DOTTED),
  defineShape("brevo key", /xkeysib-|xsmtpsib-/, 64),
  defineShape("twilio key", /SK/, 32, HEXADECIMAL),
  defineShape("facebook token", /EAA[B-Z]/, 90, ALPHANUMERIC),
  defineShape("facebook token", /\d{15,16}[|%]/, 27),
  defineShape("api key", /lin_api_|ntn_|rdme_/, 30, ALPHANUMERIC),
  defineShape("postman key", /PMAK-/, 50),
  defineShape("frame.io token", /fio-u-/, 60, DOTTED),
  defineShape(
    "jwt",
    /ey[\w-]{8,2000}\.(?:ey[\w/-]{1,20000}|(?<=eyJ[\w-]{7,2000}\.)[\w-]{3,20000})\./,
    0,
    String.raw`[\w=-]`,
  ),
  defineShape("jwt", /ZXlK(?=aGJHY2lPaU|MGVYQWlPaU|cmFXUWlPaU)/, 40, BASE64),
  ...[
    defineShape("cookie", /_gitlab_session=/, 32),
    defineShape(
      "webhook token",
      /hooks\.slack\.com\/(?:services|workflows|triggers)\/(?:\w{1,20}\/\w{1,20}\/(?=[\w+/]{20}))?/,
      20,
      BASE64,
    ),
    defineShape("webhook token", /discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\//, 20),
    defineShape("webhook token", /api\.telegram\.org\/bot\d{1,16}:/, 20),
    defineShape(
      "webhook token",
      /webhook\.office\.com\/webhookb2\/[\w@-]{1,80}\/IncomingWebhook\//,
      32,
      BASE64,
    ),
  ].map((shape): VendorShape => ({ ...shape, keepsPrefix: true })),
];
