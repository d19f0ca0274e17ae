import { COMMAND_GRAMMAR } from "./commands.ts";
import { type Grammar, Random } from "./random.ts";
import { generateRecipes } from "./recipes.ts";
import { generateSetUp } from "./repositories.ts";

export interface Scenario {
  /** The shell lines that build the repository. */
  setUp: string[];
  /** The untracked files that are then added to it. */
  files: Record<string, string>;
  /** The request. `operator` joins a command to the one before it. */
  chain: { operator: string; text: string }[];
  /** Selects the rules that are saved for the request. */
  ruleSeed?: number;
}

/** This many consecutive seeds share a repository, which takes longer to build than to copy. */
export const SEEDS_PER_REPOSITORY = 25;
const NARROWED_PERCENTAGE = 60;
const RECIPE_PERCENTAGE = 20;
const RULES = [
  "<command>",
  "<command>",
  "<command>",
  "<fileCommand>",
  "<gitCommand>",
  "<sequence>",
  "<sequence>",
];
const OPERATORS = [" && ", " && ", " && ", "; ", "; ", "\n", " || "];

export function generateScenario(seed: number): Scenario {
  const setUp = generateSetUp(new Random(`repository ${Math.floor(seed / SEEDS_PER_REPOSITORY)}`));
  const random = new Random(`request ${seed}`);
  const grammar = random.pickBoolean(NARROWED_PERCENTAGE) ? narrowGrammar(random) : COMMAND_GRAMMAR;
  const { files, calls } = random.pickBoolean(RECIPE_PERCENTAGE)
    ? generateRecipes(random, grammar, random.pickItem([1, 1, 2]))
    : { files: {}, calls: [] };
  // Commands of one family are more likely to depend on each other.
  const rule = random.pickItem(RULES);
  const chainLength = rule === "<sequence>" ? 1 : random.pickItem([1, 2, 2, 3, 3, 4]);
  const commandCount = calls.length > 0 ? random.pickInteger(2) : chainLength;
  const texts = Array.from({ length: commandCount }, () => random.expandText(rule, grammar));
  for (const call of calls) texts.splice(random.pickInteger(texts.length + 1), 0, call);
  const chain = texts.map((text) => ({ operator: random.pickItem(OPERATORS), text }));
  return { setUp, files, chain, ruleSeed: seed };
}

/** Leaves few names to choose from, so that a command is likely to meet what an earlier one has changed. */
function narrowGrammar(random: Random): Grammar {
  const pickNames = (rule: string, count: number) =>
    Array.from({ length: count }, () => random.pickItem(COMMAND_GRAMMAR[rule]!));
  return {
    ...COMMAND_GRAMMAR,
    file: pickNames("file", 3),
    directory: pickNames("directory", 2),
    branch: pickNames("branch", 2),
  };
}

export function formatCommand({ chain }: Scenario): string {
  return chain.map(({ operator, text }, index) => (index === 0 ? text : operator + text)).join("");
}

/** Removes each item of the lists named by `keys` without which `isFailing` still holds. */
export async function shrinkScenario(
  scenario: Scenario,
  keys: ("chain" | "setUp")[],
  isFailing: (candidate: Scenario) => Promise<boolean>,
): Promise<Scenario> {
  let smallest = scenario;
  for (const key of keys)
    for (let index = smallest[key].length - 1; index >= 0; index--) {
      const candidate = { ...smallest, [key]: smallest[key].toSpliced(index, 1) };
      if (candidate.chain.length > 0 && (await isFailing(candidate))) smallest = candidate;
    }
  return smallest;
}
