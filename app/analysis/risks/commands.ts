import { sortBySeverity } from "../../findings/codes.ts";
import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import { hasOption } from "../../programs/command-line.ts";
import { hasBehavior, matchesCondition } from "../../programs/conditions.ts";
import { SCRIPT_FILE_RISKS, UNKNOWN_PROGRAM_RISKS } from "../../programs/default-risks.ts";
import type { RiskRule } from "../../programs/program-spec.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { Invocation } from "../graph/model.ts";
import { classifyStatements, listQueryTexts } from "./database-statements.ts";
import { createCredentialFilter } from "./printed-secrets.ts";

/** Returns the risks that the specs declare for each invocation, and those of its database statements. */
export function findCommandRisks(graph: DataFlowGraph): Finding[] {
  const filterCredential = createCredentialFilter(graph);
  return graph.invocations.flatMap((invocation) =>
    [...findDeclaredRisk(invocation, graph), ...findQueryRisks(invocation, graph)].map((finding) =>
      attachSpan(filterCredential(finding, invocation), invocation),
    ),
  );
}

function listDefaultRisks({ spec, program }: Invocation, { functions }: DataFlowGraph): readonly RiskRule[] {
  if (spec) return spec.interpreter ? SCRIPT_FILE_RISKS : [];
  return functions.has(program.text) ? [] : UNKNOWN_PROGRAM_RISKS;
}

function findDeclaredRisk(invocation: Invocation, graph: DataFlowGraph): Finding[] {
  if (invocation.args.length === 1 && hasOption(invocation, ["--help", "--version"])) return [];
  const findingsByDepth = invocation.commands.map(({ risks = [] }, depth) =>
    [...risks, ...(depth === 0 ? listDefaultRisks(invocation, graph) : [])]
      .filter((risk) => matchesCondition(risk, invocation, depth))
      .map(({ finding }) => createFinding(finding, { subject: invocation.name })),
  );
  return sortBySeverity(findingsByDepth.reverse().flat()).slice(0, 1);
}

function findQueryRisks(invocation: Invocation, graph: DataFlowGraph): Finding[] {
  if (!hasBehavior(invocation, "queries-database")) return [];
  const type = classifyStatements(listQueryTexts(invocation, graph));
  return type ? [createFinding(type)] : [];
}
