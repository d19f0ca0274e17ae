import { CONNECT_STATEMENT, LOGON_SETTING } from "../../text/oracle-logons.ts";
import type { Candidate } from "./candidate.ts";
import { isGenerated, isNonSecret } from "./value-shapes.ts";

const LONG_TOKEN = /[\w+/-]{16,}={0,2}/g;
/** The part of a line that is certainly not a value: a constant's name, a key before a separator, or a marker. */
const KEY_PREFIX =
  /^\s*(?:(?:export +)?[A-Z][A-Z\d]*(?:_[A-Z\d]+)+=|(?:export +)?[A-Z]{2,12}=|(?:- )?"?[A-Za-z][a-z_.-]*(?:[A-Z][a-z]+)*"?(?::(?: |$)| += )|[a-z]+(?:[_.-][a-z]+)+=|-----[A-Z ]+-----$|\[[a-z][a-z -]*\]$|[{}[\],]*$|)/;

/** Finds the tokens that look random and are neither a hash, a UUID nor part of a path. */
export function findRandomTokens(text: string): Candidate[] {
  const candidates: Candidate[] = [];
  for (const { 0: token, index } of text.matchAll(LONG_TOKEN)) {
    const before = text.slice(Math.max(0, index - 200), index);
    const isBase64 = !/[_-]/.test(token) && token.length >= 32 && !/\/[a-z]{3,}\//.test(token);
    const isInUrl = /:\/\/\S*$/.test(before) || (before.endsWith(":") && token.startsWith("//"));
    const isFileName = /^\.[a-z]{1,5}\d?\b/.test(text.slice(index + token.length, index + token.length + 8));
    if (isFileName || (token.includes("/") && !isBase64 && !isInUrl)) continue;
    for (const { 0: part, index: offset } of token.matchAll(isBase64 && !isInUrl ? /.+/g : /[^/]{16,}/g)) {
      if (isRandomToken(part))
        candidates.push({ label: "token", start: index + offset, end: index + offset + part.length });
    }
  }
  return candidates;
}

/** Hashes and UUIDs are hexadecimal, and names such as `web-7d9f8b6c5-x2k4q` have short parts in one case. */
function isRandomToken(token: string): boolean {
  const nonHexadecimal = token.replaceAll(/(?<![a-z\d])[\da-f]{4,}(?![a-z\d])/gi, "");
  const isMixedCase = /[a-z]/.test(nonHexadecimal) && /[A-Z]/.test(nonHexadecimal);
  return (isMixedCase || /[a-z\d]{24}/i.test(nonHexadecimal)) && isGenerated(nonHexadecimal);
}

/** A sentence such as `Connect client/server`, or a division that is assigned to `userId`. */
const NON_LOGON = /^\s*Connect [A-Za-z]+\/[A-Za-z]+$|^(?:user(?:Id|ID) ?=|userid = )/;

/** Finds the password of `user/password` in a JDBC URL, a `CONNECT` statement or a variable for a logon. */
export function findOracleLogons(text: string): Candidate[] {
  if (!text.includes("/")) return [];
  return [CONNECT_STATEMENT, LOGON_SETTING].flatMap((pattern) =>
    Array.from(text.matchAll(pattern))
      .filter(({ 0: logon, index }) => text[index + logon.length] === "@" || !NON_LOGON.test(logon))
      .map(({ indices }) => indices!.groups!.secret!)
      .filter(([start, end]) => !isNonSecret(text.slice(start, end)))
      .map(([start, end]) => ({ label: "password", start, end })),
  );
}

const ARGUMENT = String.raw`\s{0,40}(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|[\w$.]{1,60}),`;
/** The calls whose password follows an address and a user, and those in which it follows only a user. */
const CALL_PASSWORD = new RegExp(
  String.raw`(?:(?:getConnection|PDO|mysqli|mysqli?_connect|DBI->connect|FTP)\((?:${ARGUMENT}){2}` +
    String.raw`|(?:[lL]og[iI]n|authenticate|Credentials?|[bB]asic(?:_?[aA]uth)?|DigestAuth|PasswordAuthentication|UserPassword)\(${ARGUMENT})` +
    String.raw`\s{0,40}(?:"([^"\n]{1,256})"|'([^'\n]{1,256})')`,
  "dg",
);

/** Finds the literal password that a call takes by position, as `getConnection(url, user, "password")` does. */
export function findCallPasswords(text: string): Candidate[] {
  if (!text.includes("(")) return [];
  return Array.from(text.matchAll(CALL_PASSWORD)).flatMap(({ indices }) => {
    const [start, end] = indices![1] ?? indices![2]!;
    return isNonSecret(text.slice(start, end)) ? [] : { label: "password", start, end };
  });
}

/** Finds every value in the content of a credential file. A line without a recognizable key is one value. */
export function findCredentialFileValues(text: string): Candidate[] {
  const candidates: Candidate[] = [];
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const keyLength = KEY_PREFIX.exec(line)![0].length;
    const isProse = /^\s*# [A-Za-z][a-z ,.'-]*$/.test(line) && line.trim().split(" ").length > 2;
    if (!isProse && !isNonSecret(line.slice(keyLength).trim()))
      candidates.push({ label: "value", start: index + keyLength, end: index + line.length });
  }
  return candidates;
}
