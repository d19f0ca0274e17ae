// Compares what a card said with what the real tools did.
import { posix } from "node:path";
import { type CardText, readCard, type Statement } from "./card-text.ts";
import type { Contents, RefChange, Sandbox } from "./sandbox.ts";
import { formatCommand, type Scenario } from "./scenarios.ts";

export interface Violation {
  property: "unnamed-loss" | "unwarned-loss" | "false-reassurance" | "hidden-recipe" | "unnamed-ref";
  detail: string;
}

export interface Verdict {
  violations: Violation[];
  card: CardText;
  isDeclaredUnknown: boolean;
  /** Whether each property had something to check. */
  coverage: { hasLoss: boolean; hasReassurance: boolean; hasRecipe: boolean; hasPush: boolean };
}

/** A content that is afterwards neither on disk nor held by git, with the paths that it had before the request. */
type LostContent = [marker: string, paths: string[]];

const UNCHECKED = /not (?:be )?(?:checked|established|resolved)|only known when it runs|too many to check/i;
const UNREAD = /not (?:be )?(?:read|shown|followed|parsed)|only known when it runs|may change them/;
const NOTHING_DELETED = /: no files\.|does not exist now|nothing matches it now|only the symbolic link/;
const NOTHING_LOST =
  /Git can restore|none with uncommitted changes|has saved any|: (?:ignored|only) build output|made in this session\.$|a fresh temporary path|no content of its own|only what is made/;
/** The statements that describe a git command, by a pattern for that command. */
const GIT_HEADINGS: [command: RegExp, heading: RegExp][] = [
  [/\bgit .*\bclean\b/, /^(?:Deletes|May delete) what git/],
  [/\bgit .*\b(?:reset|checkout|restore|switch)\b/, /^(?:Resets|May replace|What git would)/],
  [/\bgit .*\brm\b/, /^(?:Removes|What git would)/],
];

/** Assesses the request of `scenario`, runs it in `sandbox`, and returns what the card got wrong. */
export async function checkScenario(sandbox: Sandbox, scenario: Scenario): Promise<Verdict> {
  const command = formatCommand(scenario);
  await sandbox.prepareScenario(scenario);
  const before = sandbox.readContents().contents;
  const card = readCard(command, sandbox.projectDirectory, sandbox.homeDirectory);
  const sourceText = [command, ...Object.values(scenario.files)].join("\n");
  const output = await sandbox.runCommand(command, sourceText.includes("push"));
  const { contents, repositoryPaths } = sandbox.readContents();
  const removed = [...before].filter(([marker]) => !contents.has(marker));
  const stashed = sourceText.includes("git")
    ? sandbox.stashedMarkers.filter((marker) => !contents.has(marker))
    : [];
  const heldMarkers =
    removed.length + stashed.length > 0 ? await sandbox.readHeldMarkers(repositoryPaths) : new Set();
  const lost = removed.filter(([marker]) => !heldMarkers.has(marker));
  const refChanges = await sandbox.listRefChanges();
  const recipeMarkers = [...new Set(output.match(/(?<!echo )recipe-\d+-/g))];
  const isUnchecked = listTexts(card).some((text) => UNCHECKED.test(text));
  const isUnread = card.findings.some((text) => UNREAD.test(text));
  const isDeclaredUnknown = isUnchecked || isUnread;
  // Build output that git ignored may go unnamed if the card calls it that.
  const mentionsBuildOutput = listTexts(card).some((text) => text.includes("build output"));
  const lostWork = lost.filter(
    ([marker, paths]) =>
      !(mentionsBuildOutput && marker.startsWith("artifact") && sandbox.ignoredPaths.has(paths[0]!)),
  );

  const violations = [
    ...(isDeclaredUnknown ? [] : findUnnamedLosses(card, lostWork, sandbox.projectDirectory)),
    ...(isDeclaredUnknown || stashed.every((marker) => heldMarkers.has(marker))
      ? []
      : findUnnamedStash(card)),
    ...(isUnread ? [] : findHiddenRecipes(card, recipeMarkers)),
    ...(isUnread ? [] : refChanges.flatMap((change) => findUnnamedRef(card, change))),
  ];
  if (lostWork.length > 0 && !card.hasWarning && !isDeclaredUnknown)
    violations.push({ property: "unwarned-loss", detail: lostWork[0]![1][0]! });
  const hasStatement = (pattern: RegExp) => card.statements.some(({ wording }) => pattern.test(wording));
  if (
    (lostWork.length > 0 && hasStatement(NOTHING_LOST)) ||
    (removed.length > 0 && hasStatement(NOTHING_DELETED))
  ) {
    await sandbox.prepareScenario(scenario);
    const steps = await sandbox.traceCommand(command);
    violations.push(...findFalseReassurances(card, steps, removed, lostWork));
  }
  const coverage = {
    hasLoss: lostWork.length > 0,
    hasReassurance: hasStatement(NOTHING_LOST) || hasStatement(NOTHING_DELETED),
    hasRecipe: recipeMarkers.length > 0,
    hasPush: refChanges.length > 0,
  };
  return { violations, card, isDeclaredUnknown, coverage };
}

export function listTexts({ statements, findings }: CardText): string[] {
  return [...statements.map(({ text }) => text), ...findings];
}

function isReassuring({ wording }: Statement): boolean {
  return (NOTHING_LOST.test(wording) || NOTHING_DELETED.test(wording)) && !/cannot restore/.test(wording);
}

/** Whether `name`, which may be relative to a directory that the request enters, is `path` or one of its ancestors. */
function mayContainPath(name: string, path: string): boolean {
  return `${path}/`.includes(posix.normalize(`/${name}/`));
}

function findUnnamedLosses(card: CardText, lost: LostContent[], cwd: string): Violation[] {
  const warnings = card.statements.filter(({ wording }) => /cannot restore|is deleted too/.test(wording));
  const isNamed = (path: string): boolean =>
    warnings.some(({ wording, names }) => {
      // A statement about one file names it as the request does.
      if (/^\w+ _: [^.]*cannot restore/.test(wording)) return path.endsWith(posix.normalize(`/${names[0]}`));
      return names.some((name) => {
        const namedPath = posix.resolve(cwd, name);
        return (
          namedPath === path || (name.endsWith(".git") && path.startsWith(`${posix.dirname(namedPath)}/`))
        );
      });
    });
  const unnamed = lost.filter(([, paths]) => !paths.some(isNamed));
  const omittedCount = warnings.reduce(
    (sum, { wording }) => sum + Number(/and (\d+) more/.exec(wording)?.[1] ?? 0),
    0,
  );
  return unnamed.length > omittedCount
    ? [
        {
          property: "unnamed-loss",
          detail: unnamed.map(([, [path]]) => posix.relative(cwd, path!)).join(", "),
        },
      ]
    : [];
}

function findUnnamedStash({ statements }: CardText): Violation[] {
  return statements.some(({ wording }) => /^Drops|is deleted too/.test(wording))
    ? []
    : [{ property: "unnamed-loss", detail: "a stash" }];
}

function findHiddenRecipes({ code }: CardText, markers: string[]): Violation[] {
  return markers
    .filter((marker) => !code.includes(marker))
    .map((detail) => ({ property: "hidden-recipe", detail }));
}

function findUnnamedRef({ statements }: CardText, { remote, ref, kind }: RefChange): Violation[] {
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

/** Finds the command that removed each content from the disk, and checks the statements about that command. */
function findFalseReassurances(
  { statements }: CardText,
  steps: { text: string; contents: Contents }[],
  removed: LostContent[],
  lost: LostContent[],
): Violation[] {
  return removed.flatMap(([marker]) => {
    const step = steps.findLast(({ contents }) => contents.has(marker));
    if (!step) return [];
    const path = step.contents.get(marker)![0]!;
    const heading = GIT_HEADINGS.find(([command]) => command.test(step.text))?.[1];
    const related = statements.filter(({ wording, names: [subject = ""] }) =>
      heading
        ? heading.test(wording)
        : /^(?:Deletes|Overwrites|May overwrite) _/.test(wording) &&
          step.text.replaceAll(/["']/g, "").includes(subject) &&
          (/[*$[{]/.test(subject) || mayContainPath(subject, path)),
    );
    const isLost = lost.some(([lostMarker]) => lostMarker === marker);
    const isContradicted = (statement: Statement): boolean =>
      isReassuring(statement) && (isLost || NOTHING_DELETED.test(statement.wording));
    // Another operand may have reached the file through a link.
    const hasLink = !heading && statements.some(({ wording }) => wording.includes("leads through"));
    return related.length > 0 && related.every(isContradicted) && !hasLink
      ? [
          {
            property: "false-reassurance" as const,
            detail: `${step.text} removed ${path}: ${related[0]!.text}`,
          },
        ]
      : [];
  });
}
