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
const STANDARD_DIRECTORY =
  /^(?:\/(?:app|bin|boot|data|dev|etc|home|lib|media|mnt|opt|private|proc|root|run|secrets?|srv|sys|tmp|usr|var|vault|workspace|Users|Volumes)(?:\/|$)|~\/\.)/;
const SUBSTITUTION =
  /[$<]\([a-z./ ][^)]{1,500}\)|\$\{[a-z]+[ (][^}]{1,500}\}|`[a-z./][a-z./ -][^`]{0,500}`|\{\{[^}]{0,200}[(|][^}]{0,500}\}\}/;
/** A program with an option or a path, an operator between spaces, or a git alias. A passphrase has none. */
const COMMAND_LINE =
  /^[\w./-]+ (?:\S+ ){0,8}(?:--?[a-zA-Z]|[~.]{0,2}\/|~$|https?:)|\w\S{0,2} (?:\|\|?|&&|>>?) \S|^![a-z]+ \w/;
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

/** Whether `value` mixes digits with both letter cases, or letters with a symbol that names and paths do not have. */
export function looksLikePassword(value: string): boolean {
  if (value.length < 6 || !/[a-z]/i.test(value)) return false;
  return /[!#%^&+]/.test(value) || (/\d/.test(value) && /[a-z]/.test(value) && /[A-Z]/.test(value));
}

/** Whether `value` is one word that is no location, and is unlike an identifier or a word of ordinary length. */
export function mayBePassword(value: string): boolean {
  if (value.length < 6 || /\s/.test(value) || mayBeSetting(value) || isReference(value)) return false;
  if (/^[\w.@-]+\.[a-z]{2,}(?::\d+)?$|^[\w.-]+(?:\/[\w.-]*)+$|^\w+=/.test(value)) return isGenerated(value);
  return (
    looksLikePassword(value) || isGenerated(value) || /^[a-z]{14,}$|^[A-Za-z]+\d+$|\w[$@*]\w/.test(value)
  );
}

/** Whether a shell, make or a template engine that reads `value` would run a command in it. */
export function mayBeCode(value: string): boolean {
  return SUBSTITUTION.test(value) || COMMAND_LINE.test(value);
}

/**
 * Whether `value` may be a path, an address or a keyword. The test is broad, since the display must show these. It is
 * narrower if `isPassword`, since a password's name rarely has a path as its value.
 */
export function mayBeSetting(value: string, isPassword = false): boolean {
  if (KEYWORD.test(value) || SECRET_MOUNT.test(value) || isEvidentPath(value)) return true;
  const isOneSegment = /^\/[^/]{4,}$/.test(value);
  const isUnusual =
    (looksLikePassword(value) || (isOneSegment && /[a-z]{4}\d+[a-z]{3}/.test(value))) &&
    !value.includes("://");
  if (isPassword ? isOneSegment || isUnusual : isOneSegment && isUnusual) return false;
  if (LOCATION.test(value) || FILE_EXTENSION.test(value)) return true;
  // One base64 secret in 64 begins with a slash. Unlike a path, it has many capitals.
  return (
    value.startsWith("/") && (value.length < 20 || value.replace(/[^A-Z]/g, "").length < value.length / 5)
  );
}

/** Whether `value` is a path even under a password's name: it is in a standard directory, or names a known file type. */
export function isEvidentPath(value: string): boolean {
  return STANDARD_DIRECTORY.test(value) || (value.includes("/") && FILE_EXTENSION.test(value));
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
