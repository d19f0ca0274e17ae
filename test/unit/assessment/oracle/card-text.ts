// Reads a card as its user does.
import { listLostFiles } from "../../../../app/assessment/operations.ts";
import { openLocalDisk } from "../../../../app/workspace/local-disk.ts";
import { buildTestView, toRequest } from "../../view/fixture.ts";

/** One sentence group of the card. `names` are the files, branches and remotes that it sets apart. */
export interface Statement {
  text: string;
  /** `text` with `_` for each name, so that no name is mistaken for the card's own words. */
  wording: string;
  names: string[];
}

export interface CardText {
  statements: Statement[];
  findings: string[];
  /** The absolute paths that a list which ends in "and 3 more" may stand for. */
  omittedPaths: string[];
  hasWarning: boolean;
  /** The request and the scripts that are shown with it. */
  code: string;
}

const DISK_TIMEOUT_MS = 60_000;

export function readCard(command: string, cwd: string, home: string): CardText {
  const workspace = { disk: openLocalDisk(DISK_TIMEOUT_MS), cwd, home, sessionPaths: new Set() };
  const { card, rows, foldedRows, errors, facts } = buildTestView(toRequest({ command }, cwd), workspace);
  if (errors.length > 0) throw new Error(`The assessment of ${command} failed: ${errors[0]}`);
  return {
    statements: card.consequences.map((parts) => ({
      text: parts.map(({ text }) => text).join(""),
      wording: parts.map(({ text, isName }) => (isName ? "_" : text)).join(""),
      names: parts.filter(({ isName }) => isName).map(({ text }) => text),
    })),
    findings: card.findings.map(({ message }) => message),
    omittedPaths: facts.operations.flatMap((operation) =>
      "loss" in operation && operation.loss ? listLostFiles(operation.loss) : [],
    ),
    hasWarning: card.findings.some(({ severity }) => severity !== "note"),
    code: [...rows, ...foldedRows].map(({ runs }) => runs.map(({ text }) => text).join("")).join("\n"),
  };
}
