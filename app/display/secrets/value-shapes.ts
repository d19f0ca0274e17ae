import { EXPANSION_MARK } from "../../text/masking-regions.ts";

const SEGMENT = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const KEYWORD =
  /^(?:true|false|yes|no|on|off|null|none|nil|undefined|read|write|inherit|required|optional|string|[01-])$/i;
const LOCATION = /^(?:[a-z][a-z0-9+.-]{1,20}:\/\/|~\w{0,32}\/|~$|\.\.?(?:\/|$)|@[./~]|[a-z]:[\\/])/i;
/** The way in which `docker build --secret` names a secret. */
const SECRET_MOUNT = /^(?:id|type|src)=[\w./-]{1,60}(?:,|$)/;
const FILE_EXTENSION = /\.(?:pem|key|crt|p8|p12|pfx|pub|json|ya?ml|toml|txt|env|conf|sh|py|js|ts|sql|gz)$/;
const CONVENTIONAL_PATH = /^(?:~|\.{1,2}|\$HOME|[a-z][\w-]*)?(?:\/[\w.@-]+)+\/?$/;
const REFERENCE = new RegExp(
  String.raw`^(?:${EXPANSION_MARK}+|\$[A-Z_][A-Z\d_]*|\$\{[A-Za-z_][\w.]*\}|\$?\{\{ ?[\w. |'"()-]+\}\}|%[A-Z_]+%)$`,
);

/** Whether `value` looks like the output of a random generator, as opposed to a name that a person chose. */
export function isGenerated(value: string): boolean {
  if (value.length < 8) return false;
  if (UUID.test(value) || /^[\da-f]{16,}$/i.test(value)) return true;
  let transitionCount = 0;
  let length = 0;
  for (const run of value.slice(0, 256).match(/[A-Za-z\d]+/g) ?? []) {
    if ((run.match(/\d+/g)?.length ?? 0) >= 3) return true;
    transitionCount += run.match(SEGMENT)!.length - 1;
    length += run.length;
  }
  // Random text changes between digits and letter cases at every second character, an identifier once a word.
  const isLongAndMixed = length >= 20 && /\d/.test(value);
  return transitionCount >= 4 && transitionCount * (isLongAndMixed ? 4 : 3) >= length;
}

/** Whether `value` may be a path, an address or a keyword. The test is broad, since the display must show these. */
export function mayBeSetting(value: string): boolean {
  if (KEYWORD.test(value) || LOCATION.test(value) || SECRET_MOUNT.test(value) || FILE_EXTENSION.test(value))
    return true;
  // One base64 secret in 64 begins with a slash. Unlike a path, it has many capitals.
  return (
    value.startsWith("/") && (value.length < 20 || value.replace(/[^A-Z]/g, "").length < value.length / 5)
  );
}

/** Whether `value` is certainly a path, a keyword or a reference. The test is narrow, since storage keeps these. */
export function isNonSecret(value: string): boolean {
  if (value === "" || KEYWORD.test(value) || isReference(value) || SECRET_MOUNT.test(value)) return true;
  if (value.length > 1024 || !CONVENTIONAL_PATH.test(value) || isGenerated(value)) return false;
  return FILE_EXTENSION.test(value) || /^(?:~|\.{1,2}|\$HOME|\/[a-z]{3,}|\/Users)\//.test(value);
}

/** Whether `value` only names a variable, as `$TOKEN` and `${{ secrets.TOKEN }}` do. */
export function isReference(value: string): boolean {
  return REFERENCE.test(value);
}
