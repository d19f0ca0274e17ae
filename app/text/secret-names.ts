/** What a name implies about its value. */
export interface SecretName {
  label: string;
  /** Which values the display level masks. */
  display: "any" | "generated" | "none";
  /** Which values the storage level masks. `unusual` excludes words, identifiers and small numbers. */
  storage: "any" | "unusual";
  /** The name is that of a command-line option. */
  isOption?: boolean;
}

/** Every secret name contains one of these, so that one scan skips the text without them. */
export const NAME_HINT = String.raw`pass|pwd?(?![a-z])|token|secret|key|auth|cred|cookie|jwt|bearer|_pat\b|(?<![a-z])(?:pin|salt|psk)(?![a-z])|sig(?:nature)?\b`;

export const PASSWORD_NAME: SecretName = { label: "password", display: "any", storage: "any" };

interface SecretWord extends Partial<SecretName> {
  word: RegExp;
  label: string;
  /** When the word implies a secret. `qualified` is in a constant such as `DB_PASS`, or after a `QUALIFIER`. */
  isCertain: "always" | "qualified" | "never";
}

/** `display` and `storage` apply where the word is not certain. They default to `generated` and `unusual`. */
const SECRET_WORDS: SecretWord[] = [
  { word: /passw(?:or)?d$|^pass(?:phrase|code)$/, label: "password", isCertain: "always" },
  {
    word: /^(?:ssh|require|db|store|key|root|admin|user|smtp|mail|ftp)pass$|^masterauth$/,
    label: "password",
    isCertain: "always",
  },
  { word: /token$/, label: "token", isCertain: "always" },
  {
    word: /(?:api|access|secret|private|account|auth|master|license)key$/,
    label: "key",
    isCertain: "always",
  },
  { word: /^authorization$/, label: "credential", isCertain: "always" },
  { word: /.secret$/, label: "secret", isCertain: "always" },
  { word: /^pin$/, label: "pin", isCertain: "always" },
  { word: /^secret$/, label: "secret", isCertain: "qualified", storage: "any" },
  { word: /^(?:pass|pwd|pw|psk)$/, label: "password", isCertain: "qualified", storage: "any" },
  { word: /^key$/, label: "key", isCertain: "qualified", display: "none" },
  {
    word: /^(?:auth|credentials?|creds|pat|jwt|bearer|sig|signature)$/,
    label: "credential",
    isCertain: "qualified",
  },
  {
    word: /^(?:passwords|secrets|keys|tokens|salt|cookies?)$/,
    label: "secret",
    isCertain: "never",
    display: "none",
  },
];

const QUALIFIER =
  /^(?:api|access|secret|private|db|client|app|jwt|session|webhook|master|license|encryption|admin|root|smtp|mail|ftp|proxy|sec|security|wifi)$/;

/** With one of these words anywhere in the name, the value is code. */
const CODE_WORD = /^(?:command|cmd|helper|program|script|exec|hook|process|regex|regexp|pattern)$|askpass$/;

/** After the secret word, one of these means that the value describes the secret. */
const METADATA_WORD =
  /^(?:files?|path|dir|directory|folder|home|url|uri|host|server|endpoint|domain|port|sock|socket|names?|ids?|arn|user|username|email|type|format|mode|method|provider|store|backend|algorithm|length|len|size|count|limit|usage|max|min|ttl|expiry|expires|timeout|stdin|fd|env|var|header|prefix|prompt|policy|enabled|required|authentication|checking|version|ref|region|label|field|error|message|placeholder)$/;

/** Before `key`, one of these names a key that is usually not a secret. */
const NON_SECRET_KEY =
  /^(?:sort|primary|foreign|partition|cache|public|pub|host|gpg|signing|recv|object|s3|idempotency)$/;

/** Before `token` or `key`, one of these names a model's token, a currency or an identifier. */
const NON_SECRET_QUALIFIER =
  /^(?:instance|class|placeholder|initializer|trigger|special|[be]os|pad|unk|sep|cls|mask|start|stop|end|next|starting|page|continuation|fee|from|to|input|output|base|quote|max|min|routing|shard|project|group|lookup)$/;

/** An option that starts with one of these is often a switch, and what follows it a target. */
const ACTION_OPTION = /^--?(?:show|print|delete|remove|revoke|reset|rotate|generate|use|skip|prompt)[-_]/;

/** A setting in one of these sections is a command, whatever its name. */
const COMMAND_SECTION = /(?:^|\.)(?:scripts|alias|aliases|tasks|hooks|pager)\./;

const MAX_CACHED_NAMES = 500;
const classifiedNames = new Map<string, SecretName | undefined>();

export function classifySecretName(name: string): SecretName | undefined {
  if (classifiedNames.size >= MAX_CACHED_NAMES) classifiedNames.clear();
  if (!classifiedNames.has(name)) classifiedNames.set(name, classifyWords(name));
  return classifiedNames.get(name);
}

function classifyWords(qualifiedName: string): SecretName | undefined {
  // In `process.env.DB_PASS`, the object says nothing about the constant.
  const name = qualifiedName.replace(/^[\w.]*\.(?=[A-Z][A-Z\d_]+$)|^process\.env\./, (prefix) =>
    COMMAND_SECTION.test(prefix) ? prefix : "",
  );
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .split(/[^a-z0-9]+|\d+$/)
    .filter(Boolean);
  const index = words.findLastIndex((word) => SECRET_WORDS.some((entry) => entry.word.test(word)));
  if (index < 0 || words[0] === "no" || words[0] === "ask") return undefined;
  const entry = SECRET_WORDS.find(({ word }) => word.test(words[index]!))!;
  const { label, isCertain, display = "generated", storage = "unusual" } = entry;
  const previousWord = words[index - 1] ?? "";
  if (words.some((word) => CODE_WORD.test(word))) return undefined;
  if (
    COMMAND_SECTION.test(name) ||
    words.slice(index + 1).some((word) => METADATA_WORD.test(word)) ||
    (label === "key" && NON_SECRET_KEY.test(previousWord))
  )
    return { label, display: "none", storage: "unusual" };

  const isConstant = name === name.toUpperCase() && words.length > 1;
  const isLast = index === words.length - 1;
  const isQualified = isConstant || QUALIFIER.test(previousWord);
  // `SECRET_KEY_BASE` leaves no doubt, where `token_budget` does.
  const impliesSecret = isLast
    ? isCertain === "always" || (isCertain === "qualified" && isQualified)
    : previousWord === "secret" || (isConstant && (isCertain === "always" || label === "secret"));
  if (impliesSecret && isCertain !== "never") {
    const mayBeTarget =
      ACTION_OPTION.test(name) || (/^(?:token|key)$/.test(label) && NON_SECRET_QUALIFIER.test(previousWord));
    return {
      label,
      display: mayBeTarget ? "generated" : "any",
      storage: "any",
      isOption: name.startsWith("-"),
    };
  }
  return {
    label,
    display: label === "key" && words.length > 1 ? "generated" : display,
    storage: isLast ? storage : label === "password" && isCertain === "always" ? "any" : "unusual",
  };
}
