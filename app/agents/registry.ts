import type { AgentAdapter } from "./agent-adapter.ts";
import type { AgentManifest } from "./agent-manifest.ts";
import { resolveConfigDirectory } from "./config-directory.ts";
import { AGENT_MANIFESTS } from "./manifests.ts";

/** A manifest with the adapter from the same directory. */
export interface Agent extends AgentManifest {
  adapter: AgentAdapter;
}

/** Vite expands the glob at build time, so only bundles and Vitest can import this module. */
const ADAPTERS = import.meta.glob<AgentAdapter>("./*/adapter.ts", { eager: true, import: "adapter" });

export const AGENTS: readonly Agent[] = AGENT_MANIFESTS.map((manifest) => {
  const adapter = ADAPTERS[`./${manifest.id}/adapter.ts`];
  if (!adapter) throw new Error(`app/agents/${manifest.id}/adapter.ts must exist and export "adapter".`);
  return { ...manifest, adapter };
});

export function findAgent(id: string): Agent | undefined {
  return AGENTS.find((agent) => agent.id === id);
}

/** Returns the agent whose `id` or `program` is `name`. Throws if there is none. */
export function requireAgent(name: string): Agent {
  const agent = findAgent(name) ?? AGENTS.find(({ program }) => program === name);
  if (agent) return agent;
  const problem = name ? `There is no agent named ${name}.` : "Name an agent.";
  throw new Error(`${problem} Choose one of: ${AGENTS.map(({ id }) => id).join(", ")}.`);
}

/** Returns the settings directory of `agent`, or of its active profile if it has profiles. */
export function getConfigDirectory(agent: Agent): string {
  const rootDirectory = resolveConfigDirectory(agent);
  return agent.adapter.getActiveProfileDirectory?.(rootDirectory) ?? rootDirectory;
}
