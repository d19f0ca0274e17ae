/** A packaged app unsets these as it starts, so its launcher also passes each as `PLAINSIGHT_NAME`. */
const PRESERVED_VARIABLES = ["NODE_OPTIONS", "NODE_EXTRA_CA_CERTS"];

/** Returns the environment of the command's caller, without what the packaged launcher and Electron changed in it. */
export function getChildEnvironment(): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  for (const name of PRESERVED_VARIABLES) {
    env[name] ??= env[`PLAINSIGHT_${name}`] || undefined;
    env[`PLAINSIGHT_${name}`] = undefined;
  }
  return env;
}
