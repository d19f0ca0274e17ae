// Finds the program that a package manager or interpreter starts by name, without a subcommand such as `exec`.
import type { Argument } from "./argument-parser.ts";
import { type CommandLine, getOptionValues } from "./command-line.ts";
import { IMPLICIT_LAUNCHERS, PACKAGE_PROGRAM_NAMES } from "./specs/launchers.ts";
import { normalizeProgramName } from "./registry.ts";

const MAX_PACKAGE_LENGTH = 200;
/** The version in `prisma@latest` or `alembic==1.13`. */
const PACKAGE_VERSION_PATTERN = /(?<=\w)(?:@[\w.^~<>=*-]+|[=>~]=[\d.*]+)$/;

/** Like `normalizeProgramName`, but `written` may also be a package specifier such as `npm:@acme/cli@2`. */
export function getLaunchedProgramName(written: string): string {
  if (written.length > MAX_PACKAGE_LENGTH) return normalizeProgramName(written);
  const packageName = /[:@=]/.test(written)
    ? written
        .replace(/^npm:/, "")
        .replace(PACKAGE_VERSION_PATTERN, "")
        .replace(/^@([\w-]+)\/cli$/, "$1")
    : written;
  return PACKAGE_PROGRAM_NAMES.get(packageName) ?? normalizeProgramName(packageName);
}

/** Returns the command in `pnpm prisma …`, `python -m alembic …` or `php artisan …`, or an empty array. */
export function getLaunchedCommand<Word extends Argument>(name: string, line: CommandLine<Word>): Word[] {
  const { args, operands, subcommands } = line;
  for (const { launchers, moduleOptions, verbs = [], programs = [] } of IMPLICIT_LAUNCHERS) {
    if (!launchers.includes(name)) continue;
    const [module] = getOptionValues(line, moduleOptions);
    if (module && args.includes(module)) return args.slice(args.indexOf(module));
    const words = [...subcommands, ...operands.slice(0, 4)];
    for (const verb of [[], ...verbs.map((text) => text.split(" "))]) {
      const program = words[verb.length];
      if (!program || !verb.every((text, index) => text === "*" || text === words[index]!.text)) continue;
      if (
        verb.at(-1) === "exec"
          ? subcommands.length === 0
          : programs.includes(getLaunchedProgramName(program.text))
      )
        return args.slice(args.indexOf(program));
    }
  }
  return [];
}
