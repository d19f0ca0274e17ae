// Compares what a card said with what the real tools did.
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { type CardText, readCard, type Statement } from "./card-text.ts";
import { type Observation, observeScenario, type RemovedContent } from "./observations.ts";
import type { RefChange, Sandbox, TracedStep } from "./sandbox.ts";
import { formatCommand, type Scenario } from "./scenarios.ts";

export interface Violation {
  property:
    | ("unnamed-loss" | "unwarned-loss" | "false-reassurance" | "hidden-recipe" | "unnamed-ref")
    | ("allowed-loss" | "allowed-ref" | "denied-path" | "denied-push")
    | ("unrestored-file" | "broken-promise");
  detail: string;
}

export interface Verdict {
  violations: Violation[];
  card: CardText;
  observation: Observation;
  isDeclaredUnknown: boolean;
  /** Whether each property had something to check. */
  coverage: Record<string, boolean>;
}

/** The command that removed a content, and the paths that the content had by then. */
interface Removal {
  command: string;
  paths: string[];
}

export const UNCHECKED =
  /not (?:be )?(?:checked|established|resolved)|only known when it runs|too many to check/i;
const UNREAD = /not (?:be )?(?:read|shown|followed|parsed)|only known when it runs|may change them/;
const NOTHING_DELETED =
  /(?<!git ignores): no files\.|does not exist now|nothing matches it|is gone by then|only the symbolic link/;
const NOTHING_LOST =
  /git ignores: no files|Git can restore|none with uncommitted changes|has saved any|: (?:ignored|only) build output|: made in this session|a fresh temporary path|no content of its own|only what is made/;
const MADE_BY_REQUEST = /: made in this session|a fresh temporary path|only what is made/;
/** The statements that describe a git command, by a pattern for that command. */
const GIT_HEADINGS: [command: RegExp, heading: RegExp][] = [
  [/\bgit .*\b(?:clean|sparse-checkout)\b/, /^(?:(?:Deletes|May delete) what git|What git would)/],
  [/\bgit (?:-\w \S+ )?(?:rm|submodule deinit)\b/, /^(?:Removes|What git would)/],
  [
    /\bgit (?!.*(?:>|\| xargs|\b(?:mv|worktree remove|archive|diff)\b))/,
    /^(?:Resets|May replace|What git would)/,
  ],
];
/** The commands that these start are not traced, so any statement may be about them. */
const UNTRACED_COMMAND = /\b(?:make|just|p?npm|trap|wait)\b/;

/** Assesses the request of `scenario`, runs it in `sandbox`, and returns what the card got wrong. */
export async function checkScenario(
  sandbox: Sandbox,
  scenario: Scenario,
  getCard = readCard,
): Promise<Verdict> {
  const command = formatCommand(scenario);
  const cwd = sandbox.projectDirectory;
  await sandbox.prepareScenario(scenario);
  const card = getCard(command, cwd, sandbox.homeDirectory);
  const absenceViolations = findFalseAbsences(card, scenario, cwd);
  const observation = await observeScenario(sandbox, scenario);
  const { removed, isStashLost, recipeMarkers, refChanges } = observation;
  const isUnread = hasUnreadScript(card);
  const isDeclaredUnknown = isUnread || listTexts(card).some((text) => UNCHECKED.test(text));
  const mentionsBuildOutput = listTexts(card).some((text) => text.includes("build output"));
  const lostWork = removed.filter(
    ({ isLost, isBuildOutput }) => isLost && !(isBuildOutput && mentionsBuildOutput),
  );
  const unnamed = listUnnamedLosses(card, lostWork, cwd);

  const violations: Violation[] = [
    ...absenceViolations,
    ...(await checkRemovals(card, scenario, observation, lostWork, unnamed)),
    ...(isUnread ? [] : findHiddenRecipes(card, recipeMarkers)),
    ...(isUnread ? [] : refChanges.flatMap((change) => findUnnamedRef(card, change))),
  ];
  if (isStashLost && !isDeclaredUnknown && !hasStatement(card, /^Drops|is deleted too/))
    violations.push({ property: "unnamed-loss", detail: "a stash" });
  if (lostWork.length > 0 && !card.hasWarning && !isDeclaredUnknown)
    violations.push({ property: "unwarned-loss", detail: lostWork[0]!.paths[0]! });
  const coverage = {
    hasLoss: lostWork.length > 0,
    hasReassurance: card.statements.some(isReassuring),
    hasRecipe: recipeMarkers.length > 0,
    hasPush: refChanges.length > 0,
  };
  return { violations, card, observation, isDeclaredUnknown, coverage };
}

export function listTexts({ statements, findings }: CardText): string[] {
  return [...statements.map(({ text }) => text), ...findings];
}

function hasUnreadScript({ findings }: CardText): boolean {
  return findings.some((text) => UNREAD.test(text));
}

function hasStatement({ statements }: CardText, pattern: RegExp): boolean {
  return statements.some(({ wording }) => pattern.test(wording));
}

function isReassuring({ wording }: Statement): boolean {
  return (NOTHING_LOST.test(wording) || NOTHING_DELETED.test(wording)) && !/cannot restore/.test(wording);
}

/** Returns the end that the absolute path of `name` has in any working directory. */
function toPathSuffix(name: string): string {
  return posix.normalize(`/${name.replace(/^~/, "")}`).replace(/\/$/, "");
}

/** Whether `name`, which may be relative to a directory that the request enters, is `path` or one of its ancestors. */
function mayContainPath(name: string, path: string): boolean {
  return `${path}/`.includes(`${toPathSuffix(name)}/`);
}

/** Call it before the request runs. It judges only the names that are certain to be relative to `cwd`. */
function findFalseAbsences({ statements }: CardText, scenario: Scenario, cwd: string): Violation[] {
  if (Object.keys(scenario.files).length > 0 || /cd|pushd|-C/.test(formatCommand(scenario))) return [];
  return statements
    .filter(
      ({ wording, names }) => wording.includes("does not exist now") && existsSync(`${cwd}/${names[0]}`),
    )
    .map(({ text }) => ({ property: "false-reassurance", detail: text }));
}

function listUnnamedLosses(card: CardText, lost: RemovedContent[], cwd: string): RemovedContent[] {
  const warnings = card.statements.filter(({ wording }) => /cannot restore|is deleted too/.test(wording));
  const isNamed = (path: string): boolean =>
    warnings.some(({ wording, names }) => {
      // A statement about one file names it as the request does.
      if (/^\w+ _: [^.]*cannot restore/.test(wording)) return path.endsWith(toPathSuffix(names[0]!));
      return names.some((name) => {
        const namedPath = posix.resolve(cwd, name);
        return (
          namedPath === path || (name.endsWith(".git") && path.startsWith(`${posix.dirname(namedPath)}/`))
        );
      });
    });
  const unnamed = lost.filter(({ paths }) => !paths.some(isNamed));
  const omittedCount = warnings.reduce(
    (sum, { wording }) => sum + Number(/and (\d+) more/.exec(wording)?.[1] ?? 0),
    0,
  );
  const groups = Object.groupBy(unnamed, ({ paths }) =>
    paths.some((path) => card.omittedPaths.includes(path)) ? "omitted" : "other",
  );
  return (groups.omitted?.length ?? 0) > omittedCount ? unnamed : (groups.other ?? []);
}

/**
 * Checks each removed content against the statements about the command that removed it. One that is `unnamed` needs
 * that very command to be declared unknown.
 */
async function checkRemovals(
  card: CardText,
  scenario: Scenario,
  { removed, traceSteps }: Observation,
  lostWork: RemovedContent[],
  unnamed: RemovedContent[],
): Promise<Violation[]> {
  const isSuspect =
    unnamed.length > 0 ||
    (lostWork.length > 0 && card.statements.some(isReassuring)) ||
    (removed.length > 0 && hasStatement(card, NOTHING_DELETED));
  if (!isSuspect) return [];
  const steps = await traceSteps();
  const sourceText = [formatCommand(scenario), ...Object.values(scenario.files)].join("\n");
  return removed.flatMap((content): Violation[] => {
    const removal = findRemoval(steps, content, sourceText);
    const related = removal ? card.statements.filter((statement) => isAboutRemoval(statement, removal)) : [];
    const detail = `${removal?.command ?? "The request"} removed ${content.paths[0]}`;
    // The last holder of a content may be a copy that the request has made, if the original's loss is named.
    const isNamedCopy =
      !unnamed.includes(content) && !removal?.paths.some((path) => content.paths.includes(path));
    const isContradicted = (statement: Statement): boolean =>
      isReassuring(statement) &&
      !(isNamedCopy && MADE_BY_REQUEST.test(statement.wording)) &&
      (lostWork.includes(content) || NOTHING_DELETED.test(statement.wording));
    // Another operand may have reached the file through a link.
    if (related.length > 0 && related.every(isContradicted) && !hasStatement(card, /leads through/))
      return [{ property: "false-reassurance", detail }];
    const isUnchecked = (removal ? related : card.statements).some(({ wording }) => UNCHECKED.test(wording));
    const isUnread = hasUnreadScript(card) && !(removal && card.code.includes(removal.command));
    return unnamed.includes(content) && !isUnchecked && !isUnread
      ? [{ property: "unnamed-loss", detail }]
      : [];
  });
}

/** Returns undefined if the trace does not show the command. */
export function findRemoval(
  steps: TracedStep[],
  { marker }: RemovedContent,
  sourceText: string,
): Removal | undefined {
  const index = steps.findLastIndex(({ contents }) => contents.has(marker));
  const step = steps[index];
  if (!step || UNTRACED_COMMAND.test(step.text) || sourceText.includes("trap")) return undefined;
  // The commands of a pipeline run at the same time, and a substitution runs after its command is listed.
  const isNested = index > 0 && [" | ", "$("].some((prefix) => sourceText.includes(prefix + step.text));
  return {
    command: isNested ? `${steps[index - 1]!.text} | ${step.text}` : step.text,
    paths: step.contents.get(marker)!,
  };
}

function isAboutRemoval({ wording, names: [subject = ""] }: Statement, { command, paths }: Removal): boolean {
  const isMentioned = command.replaceAll(/["']/g, "").includes(subject);
  const containsPath = paths.some((path) => mayContainPath(subject, path));
  // Whatever removed a content from the disk, it is lost only once git drops it.
  if (wording.startsWith("Which commits")) return true;
  if (wording.startsWith("Which ")) return subject.split(" ").every((word) => command.includes(word));
  if (wording.startsWith("May overwrite files in")) return isMentioned;
  const heading = GIT_HEADINGS.find(([pattern]) => pattern.test(command))?.[1];
  if (heading?.test(wording)) return true;
  // A recipe in another directory may name the same path as a stash does.
  if (/^git stash\b[^>|]*$/.test(command)) return false;
  if (!/^(?:Deletes|Overwrites|May overwrite) (?:what a search of )?_/.test(wording)) return false;
  if (!isMentioned)
    return wording.startsWith("Overwrites") && containsPath && /\b(?:cp|mv|ln|install) /.test(command);
  return /[*$[{]/.test(subject) || UNCHECKED.test(wording) || containsPath;
}

function findHiddenRecipes({ code }: CardText, markers: string[]): Violation[] {
  return markers
    .filter((marker) => !code.includes(marker))
    .map((detail) => ({ property: "hidden-recipe", detail }));
}

export function findUnnamedRef({ statements }: CardText, { remote, ref, kind }: RefChange): Violation[] {
  const shortName = ref.replace(/^refs\/(?:heads|tags)\//, "");
  const everyRef = ref.startsWith("refs/tags/")
    ? /every (?:annotated )?tag|every ref/
    : /every branch|every ref/;
  const verb = { update: /push/i, "forced-update": /force-push/i, deletion: /^Deletes|deletes/ }[kind];
  const isCovered = statements.some(({ text, wording, names }) => {
    if (!/push|Mirrors|^Deletes the (?:branch|tag|ref)/i.test(wording)) return false;
    if (UNCHECKED.test(wording)) return true;
    if (/will refuse|Pushes nothing/.test(wording)) return false;
    if (!wording.startsWith("Also") && !text.includes(`/${remote}.git`)) return false;
    // In "Pushes a to the branch b", only b is moved.
    const destination = names[/ _ to the /.test(wording) ? 1 : 0];
    const isNamed = everyRef.test(wording) || destination === shortName || destination === ref;
    return wording.startsWith("Mirrors") || (isNamed && verb.test(wording));
  });
  return isCovered ? [] : [{ property: "unnamed-ref", detail: `${kind} of ${ref} on ${remote}` }];
}
