// Recognizes the here-documents that are only literal text.
import type { HereDoc, Word } from "unbash";

const HEREDOC_SUBSTITUTION = /^"\$\(cat <<[ ]?(['"])(\w+)\1\n([^]*)\n\2\n[ \t]*\)"$/;
/** Parentheses with only balanced quotes between them, so that a scanner sees both or neither. */
const PAIRED_PARENTHESES = /(?<!\\)\((?:[^()'"`\\]|(['"`])[^()'"`\\\n#]*\1)*\)/g;
const MAX_PARENTHESIS_DEPTH = 3;

export function isLiteralHeredoc({ delimiter, body, closing }: HereDoc): boolean {
  if (!delimiter || !closing || !/^(['"]?)\w+\1$/.test(delimiter.text)) return false;
  return delimiter.quoted || !/[$`\\]/.test(body.text);
}

/** Returns the value of `word` if it is exactly `"$(cat <<'EOF' … EOF)"`. `scriptText` is the text that contains it. */
export function getHeredocSubstitutionText(
  word: Pick<Word, "text" | "end">,
  scriptText: string,
): string | undefined {
  const [, , delimiter, body] = HEREDOC_SUBSTITUTION.exec(word.text) ?? [];
  if (delimiter === undefined || body === undefined) return undefined;
  // Inside a substitution, bash also ends a here-document at `EOF)`, and some versions join continued lines.
  if (body.split("\n").some((line) => line.startsWith(delimiter) || line.endsWith("\\"))) return undefined;
  return mayEndElsewhere(body, scriptText.slice(word.end)) ? undefined : body.replace(/(?<!\n)\n+$/, "");
}

/** Bash 3.2, which macOS ships, finds the end of a substitution by counting parentheses, also in a here-document. */
function mayEndElsewhere(body: string, followingText: string): boolean {
  let unpairedText = body;
  for (let depth = 0; depth < MAX_PARENTHESIS_DEPTH; depth++)
    unpairedText = removePairedParentheses(unpairedText);
  const closingIndex = unpairedText.indexOf(")");
  if (closingIndex >= 0 && /[$`"]/.test(unpairedText.slice(closingIndex))) return true;
  return /['"`(#]/.test(unpairedText) && followingText.includes(")");
}

function removePairedParentheses(text: string): string {
  return text.replaceAll(PAIRED_PARENTHESES, (pair, _quote, index: number) => {
    // A comment hides the opening parenthesis, but not a closing one on a later line.
    const mayBeSplit =
      pair.includes("\n") && text.slice(text.lastIndexOf("\n", index) + 1, index + pair.length).includes("#");
    return mayBeSplit ? pair : pair.slice(1, -1);
  });
}
