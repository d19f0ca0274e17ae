/** The packaged command runs in Electron's Node; child processes must not inherit that mode. */
export function getChildEnvironment(): NodeJS.ProcessEnv {
  return { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
}
