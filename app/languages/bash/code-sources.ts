// Finds the code in the command lines that the getopt parser cannot describe.
import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { createFragment, createWord, joinWords, sliceWord } from "../../analysis/graph/shell-words.ts";
import { FRAMEWORK_CONSOLES } from "../../programs/specs/interpreters.ts";
import { getBaseName } from "../../text/paths.ts";

/** Where a command takes its code from. With neither `code` nor `file`, that is standard input. */
export interface CodeSource {
  language: string;
  code?: ShellWord;
  file?: ShellWord;
  isEncoded?: boolean;
}

const POWERSHELL_VALUE_OPTION =
  /^(?:ex\w*|ep|w|wi\w*|wo\w*|wd|o|of|ou\w*|if|inp\w*|conf\w*|cus\w*|se\w*|v|version|psc\w*)$/;

/** Returns the source of the code that `invocation` runs, if it is `cmd`, PowerShell or a framework's console. */
export function findCodeSource(invocation: Invocation): CodeSource | undefined {
  const language = invocation.spec?.interpreter?.language;
  if (language === "cmd") return parseCmdArguments(invocation.args);
  return language === "powershell" ? parsePowerShellArguments(invocation) : parseConsoleArguments(invocation);
}

/** Git Bash doubles the slash of a switch. Everything after `/c` is the command. */
function parseCmdArguments(args: ShellWord[]): CodeSource {
  const index = args.findIndex(({ text }) => /^(?:\/\/?[a-z])*?\/\/?[ckr]/i.test(text.slice(0, 20)));
  if (index < 0) return { language: "cmd" };
  const attached = sliceWord(args[index]!, args[index]!.text.search(/(?<=\/[ckr])/i));
  const words = [...(attached.text ? [attached] : []), ...args.slice(index + 1)];
  // The caller quotes an argument that has a space, and cmd removes the quotes around the first one.
  const quoted = words.map((word, position) =>
    position > 0 && /\s/.test(word.text) ? quoteWord(word) : word,
  );
  return { language: "cmd", code: joinWords(quoted, " ") };
}

function quoteWord(word: ShellWord): ShellWord {
  const { start, end } = word;
  return createWord(
    [
      createFragment("decoded", '"', start, start),
      ...word.fragments,
      createFragment("decoded", '"', end, end),
    ],
    word,
  );
}

/** PowerShell's options ignore case, and may be abbreviated. */
function parsePowerShellArguments({ args, name }: Invocation): CodeSource | undefined {
  const language = "powershell";
  const readCommand = (index: number): CodeSource => ({
    language,
    code: args[index]?.text === "-" ? undefined : joinWords(args.slice(index), " "),
  });
  for (let index = 0; index < args.length; index++) {
    const option = /^(?:--?|\/\/?|[\u2013-\u2015])([a-z?]+)$/i.exec(args[index]!.text)?.[1]!.toLowerCase();
    const value = args[index + 1];
    // A bare argument is a command for Windows PowerShell, and a file for `pwsh`.
    if (!option)
      return name === "pwsh" && !/\s/.test(args[index]!.text)
        ? { language, file: args[index] }
        : readCommand(index);
    if ("command".startsWith(option) || option === "cwa" || option === "commandwithargs")
      return readCommand(index + 1);
    if ("file".startsWith(option)) return { language, file: value };
    if ("encodedcommand".startsWith(option) || option === "ec")
      return value && { language, code: decodeCommand(value), isEncoded: true };
    if (option === "help" || option === "?") return undefined;
    if (POWERSHELL_VALUE_OPTION.test(option)) index++;
  }
  return { language };
}

function decodeCommand(word: ShellWord): ShellWord {
  if (!word.isStatic) return word;
  const text = Buffer.from(word.text, "base64").toString("utf16le");
  return createWord([createFragment("decoded", text, word.start, word.end)], word);
}

function parseConsoleArguments({ name, args, spec }: Invocation): CodeSource | undefined {
  // The console's script may be the operand of its interpreter, as in `python manage.py shell`.
  const scriptIndex = spec?.interpreter ? args.findIndex(({ text }) => !text.startsWith("-")) : -1;
  const program = scriptIndex < 0 ? name : getBaseName(args[scriptIndex]!.text);
  const subcommand = args[scriptIndex + 1]?.text ?? "";
  const framework = FRAMEWORK_CONSOLES.find(
    ({ programs, subcommands }) => programs.includes(program) && subcommands.includes(subcommand),
  );
  if (!framework) return undefined;
  const { language, codeOptions } = framework;
  const rest = args.slice(scriptIndex + 2);
  if (!codeOptions) {
    const operand = rest.find(
      ({ text }, index) =>
        !text.startsWith("-") && !/^(?:-e|--environment)$/.test(rest[index - 1]?.text ?? ""),
    );
    return operand?.text.endsWith(".rb") ? { language, file: operand } : { language, code: operand };
  }
  for (const [index, word] of rest.entries()) {
    const option = word.text.split("=", 1)[0]!;
    if (codeOptions.includes(option))
      return { language, code: option === word.text ? rest[index + 1] : sliceWord(word, option.length + 1) };
  }
  return { language };
}
