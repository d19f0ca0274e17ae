import type { FindingType } from "../../findings/catalog.ts";
import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";

const LOADER_VARIABLE_PATTERN =
  /^(?:PATH|LD_(?:PRELOAD|AUDIT|LIBRARY_PATH)|DYLD_\w+|BASH_ENV|BASH_FUNC_.*|ZDOTDIR|PROMPT_COMMAND|PS[04]|NODE_OPTIONS|PYTHON(?:STARTUP|HOME)|PERL5(?:OPT|LIB)|RUBYOPT|JAVA_TOOL_OPTIONS|GIT_(?:SSH|SSH_COMMAND|EXEC_PATH|EXTERNAL_DIFF|ASKPASS|PROXY_COMMAND|CONFIG_(?:KEY_\d+|PARAMETERS))|(?:SSH|SUDO)_ASKPASS|LESSOPEN|RUSTC_WRAPPER)$/;

const VARIABLE_RULES: { name: RegExp; value?: RegExp; except?: RegExp; type: FindingType }[] = [
  {
    name: /^PLAINSIGHT_(?:HOME|SOCKET)$/,
    type: "redirects-approvals",
  },
  {
    name: LOADER_VARIABLE_PATTERN,
    except: /^(?:--(?:max-old-space-size=\d+|no-warnings|enable-source-maps|experimental-vm-modules) ?)+$/,
    type: "sets-loader-variable",
  },
  {
    name: /^(?:(?:https?|all)_proxy|node_tls_reject_unauthorized|git_ssl_no_verify|npm_config_registry|pip_(?:extra_)?index_url)$/i,
    except: /^$/,
    type: "sets-network-variable",
  },
  {
    name: /^HIST(?:FILE|SIZE|FILESIZE)$/,
    value: /^(?:0|\/dev\/null|)$/,
    type: "disables-history",
  },
];

/** Whether programs execute, or load code from, the value of the variable `name`. */
export function isLoaderVariable(name: string): boolean {
  return LOADER_VARIABLE_PATTERN.test(name);
}

export function findEnvironmentRisks(graph: DataFlowGraph): Finding[] {
  return graph.assignments.flatMap((assignment) => {
    const { text } = assignment.value;
    const rule = VARIABLE_RULES.find(
      ({ name, value, except }) =>
        name.test(assignment.name) && value?.test(text) !== false && !except?.test(text),
    );
    return rule ? attachSpan(createFinding(rule.type, { subject: assignment.name }), assignment) : [];
  });
}
