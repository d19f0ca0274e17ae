// Reads `git push` by the refs that it changes: `origin +HEAD:main` is `--force origin main`.
import type { PushedRef, PushOperation } from "../assessment/operations.ts";
import type { CanonicalCommand, CommandWord } from "../programs/canonical-commands.ts";

const UNKNOWN_NAME: CommandWord = { text: "", candidates: ["*"], expandsTo: "operand" };
const EVERY_BRANCH: CommandWord = { text: "", isEveryValue: true };
/** Tags are not listed, so they may match any name that looks like a version. */
const SOME_TAGS: CommandWord = { text: "", candidates: ["v*", "*.*"], expandsTo: "operand" };

interface Destination {
  word: CommandWord;
  isForced?: boolean;
  isDeleted?: boolean;
}

export function isPush({ spec, wordLists }: CanonicalCommand): boolean {
  return spec?.names[0] === "git" && wordLists.at(-1)![0]?.text === "push";
}

/** Returns the reading of a rule's pattern for `git push`. */
export function readPushPattern(command: CanonicalCommand): CanonicalCommand {
  const operands = command.wordLists.at(-1)!.slice(1);
  const readings = buildReadings(command, [], operands.map(readRefspec));
  // Of the destinations, a pattern requires all, whichever of them is forced or deleted.
  return { ...readings.at(-1)!, wordLists: readings[0]!.wordLists };
}

/** Whether the pattern with `words` starts with a remote. In `git push main`, the only operand may be a branch. */
export function namesRemote(words: string[]): boolean {
  return words.length > 2 || /^(?:origin|upstream)$/.test(words[1] ?? "");
}

/** Lists the readings of `command`. Each is certain, except for its words that have candidates. */
export function listPushReadings(
  command: CanonicalCommand,
  pushes: readonly PushOperation[],
): CanonicalCommand[] {
  const { options, wordLists } = command;
  const isResolved = pushes.length > 0 && pushes.every(({ certainty }) => certainty !== "unknown");
  const operands = wordLists.at(-1)!.slice(1);
  const [remote, ...refspecs] = isResolved ? operands.map(({ text }) => ({ text })) : operands;
  const destinations = refspecs.map(readRefspec);
  const isMirror = options.has("--mirror");
  if (isMirror || options.has("--all")) destinations.push({ word: EVERY_BRANCH, isForced: isMirror });
  if (isMirror || options.has("--prune")) destinations.push({ word: UNKNOWN_NAME, isDeleted: true });
  if (options.has("--tags")) destinations.push({ word: SOME_TAGS });
  const usesHead =
    destinations.length === 0 || destinations.some(({ word }) => /^(?:HEAD|@)$/.test(word.text));
  if (usesHead && !isResolved) destinations.push({ word: UNKNOWN_NAME, isForced: destinations[0]?.isForced });
  // A setting that was not read, or that an earlier command changes, may force the push.
  const hasUnknownSettings = pushes.some(({ uncertainties }) =>
    uncertainties.some(({ kind, risksWork }) => kind === "setting" || (kind === "command" && risksWork)),
  );
  const mayHaveOtherOptions = hasUnknownSettings || (command.mayHaveOtherOptions && !isResolved);
  const written = { ...command, mayHaveOtherOptions };
  // A URL may be that of any named remote.
  const remoteWord =
    remote && /[/:]/.test(remote.text)
      ? { ...UNKNOWN_NAME, text: remote.text }
      : remote && { ...remote, optionName: undefined };
  return [
    ...buildReadings(written, [remoteWord ?? (isResolved ? { text: "" } : UNKNOWN_NAME)], destinations),
    ...pushes.flatMap(({ remote: name, refs, certainty }) => {
      const resolved = refs.flatMap((ref) => toDestination(ref, certainty === "exact") ?? []);
      return buildReadings(written, [name === undefined ? UNKNOWN_NAME : { text: name }], resolved);
    }),
  ];
}

/** Returns a reading with every destination, and one each for those that are forced and those that are deleted. */
function buildReadings(
  command: CanonicalCommand,
  remote: CommandWord[],
  all: Destination[],
): CanonicalCommand[] {
  const buildReading = (destinations: Destination[], options = command.options): CanonicalCommand => ({
    ...command,
    wordLists: [[{ text: "push" }, ...remote, ...destinations.map(({ word }) => word)]],
    options,
  });
  const buildSubset = (option: string, destinations: Destination[]): CanonicalCommand | [] =>
    destinations.length > 0 ? buildReading(destinations, new Map([[option, []], ...command.options])) : [];
  return [
    buildReading(all),
    buildSubset(
      "--force",
      all.filter(({ isForced }) => isForced),
    ),
    buildSubset(
      "--delete",
      all.filter(({ isDeleted }) => isDeleted),
    ),
  ].flat();
}

function readRefspec({ text, candidates, expandsTo }: CommandWord): Destination {
  const getName = (refspec: string): string =>
    refspec.includes("://")
      ? refspec
      : refspec.replace(/^(?:[^:]*:|\+)?(?:(?:refs\/)?(?:heads|tags)\/)?/, "");
  const name = getName(text);
  // A refspec such as `refs/heads/*:refs/heads/*` is expanded by git.
  const names = candidates?.map(getName) ?? (name.includes("*") ? [name] : undefined);
  return {
    word: name ? { text: name, candidates: names, expandsTo } : { ...UNKNOWN_NAME, expandsTo },
    isForced: text.startsWith("+"),
    isDeleted: /^\+?:./.test(text),
  };
}

function toDestination(ref: PushedRef, isCertain: boolean): Destination | undefined {
  const { kind, isForced } = ref;
  if (kind === "nothing" || kind === "refused") return undefined;
  if (kind === "all-tags" || kind === "reachable-tags") return { word: SOME_TAGS, isForced };
  if (kind === "all-branches" || kind === "mirror") return { word: EVERY_BRANCH, isForced };
  if (!("destination" in ref)) return { word: UNKNOWN_NAME, isForced };
  const word = isCertain ? { text: ref.destination } : { ...UNKNOWN_NAME, candidates: [ref.destination] };
  return { word, isForced, isDeleted: ref.source === undefined };
}
